// Commit on success: each transaction is one call, so no lock is held across a round trip,
// and a client that freezes or dies holds none. The SQL runs on MariaDB 10.11 and MySQL 8.
import { NOW_MS } from './clock.ts';

// A lock wait timeout undoes only its statement, so the rest is undone here.
const ROLL_BACK_ON_ERROR = 'DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN ROLLBACK; RESIGNAL; END';

const BUYERS = `JSON_TABLE(p_buyers, '$[*]' COLUMNS (
  place FOR ORDINALITY, buyer VARCHAR(128) CHARACTER SET ascii COLLATE ascii_bin PATH '$')) AS asked`;

/**
 * Books distinct buyers, in order, up to the stock that is left.
 * Returns the sale's state, and then each buyer's booking unless all were booked just now.
 */
export const BOOK = `(
  p_sale VARCHAR(16), p_buyers MEDIUMTEXT, p_take BOOLEAN, p_commit BOOLEAN, p_hold_seconds DOUBLE)
SQL SECURITY INVOKER
BEGIN
  DECLARE v_stock, v_sold, v_booked INT DEFAULT 0;
  DECLARE v_starts_ms, v_ends_ms, v_now_ms BIGINT;
  DECLARE v_placement, v_state VARCHAR(16);
  DECLARE v_paused, v_has_repeats BOOLEAN DEFAULT FALSE;
  DECLARE v_locked_at DATETIME(6);
  ${ROLL_BACK_ON_ERROR};

  START TRANSACTION;
  SELECT stock, sold, starts_ms, ends_ms, placement INTO v_stock, v_sold, v_starts_ms, v_ends_ms, v_placement
    FROM sales WHERE id = p_sale FOR UPDATE;
  SELECT paused INTO v_paused FROM sale_switch WHERE id = 1 LOCK IN SHARE MODE;
  -- A statement sees the time at which it began, so the clock is read after the wait for the locks.
  SET v_locked_at = UTC_TIMESTAMP(6), v_now_ms = ${NOW_MS};
  SET v_state = CASE
    WHEN v_placement IS NULL OR v_placement NOT IN ('here', 'copying') THEN 'elsewhere'
    WHEN v_now_ms < v_starts_ms THEN 'not_started'
    WHEN v_now_ms >= v_ends_ms THEN 'ended'
    WHEN v_sold >= v_stock THEN 'sold_out'
    WHEN v_paused THEN 'paused'
    ELSE 'open' END;

  IF v_state = 'open' AND p_take THEN
    -- Nearly every batch is all new buyers, so try that first.
    BEGIN
      DECLARE EXIT HANDLER FOR 1062 SET v_has_repeats = TRUE;
      INSERT INTO bookings (sale_id, buyer, unit, order_id, committed_ms)
        SELECT p_sale, buyer, v_sold + place, CONCAT(p_sale, '-', v_sold + place), v_now_ms
        FROM ${BUYERS} WHERE place <= v_stock - v_sold;
      SET v_booked = ROW_COUNT();
    END;
    IF v_has_repeats THEN
      INSERT INTO bookings (sale_id, buyer, unit, order_id, committed_ms)
        SELECT p_sale, buyer, unit, CONCAT(p_sale, '-', unit), v_now_ms FROM (
          SELECT asked.buyer, v_sold + ROW_NUMBER() OVER (ORDER BY place) AS unit FROM ${BUYERS}
          LEFT JOIN bookings FORCE INDEX (PRIMARY) ON sale_id = p_sale AND bookings.buyer = asked.buyer
          WHERE bookings.buyer IS NULL) AS fresh
        WHERE unit <= v_stock;
      SET v_booked = ROW_COUNT();
    END IF;
    IF p_hold_seconds > 0 THEN DO SLEEP(p_hold_seconds); END IF;
    IF v_sold + v_booked >= v_stock THEN SET v_state = 'sold_out'; END IF;
  END IF;
  -- Always a write: its commit also flushes the earlier commits that this answer rests on.
  UPDATE sales SET sold = sold + v_booked, decisions = decisions + 1 WHERE id = p_sale;
  IF p_commit THEN COMMIT; END IF;

  SELECT v_state AS state, v_sold AS soldBefore, v_booked AS booked,
    TIMESTAMPDIFF(MICROSECOND, v_locked_at, UTC_TIMESTAMP(6)) AS heldUs;
  IF v_booked < JSON_LENGTH(p_buyers) AND v_state <> 'elsewhere' THEN
    SELECT asked.buyer, unit, order_id AS orderId FROM ${BUYERS}
      STRAIGHT_JOIN bookings FORCE INDEX (PRIMARY) ON sale_id = p_sale AND bookings.buyer = asked.buyer
      WHERE COALESCE(unit, 0) <= v_sold + v_booked;
  END IF;
END`;

export const ORDER_PRODUCT = `(p_product VARCHAR(16), p_buyer VARCHAR(128), p_order VARCHAR(40))
SQL SECURITY INVOKER
BEGIN
  DECLARE v_booked INT;
  ${ROLL_BACK_ON_ERROR};
  START TRANSACTION;
  UPDATE products SET stock = stock - 1 WHERE id = p_product AND stock > 0;
  SET v_booked = ROW_COUNT();
  IF v_booked THEN INSERT INTO product_bookings VALUES (p_order, p_product, p_buyer, ${NOW_MS}); END IF;
  COMMIT;
  SELECT v_booked AS booked;
END`;

/** Every booking holds a shared lock on the switch, so this returns only once those in flight are done. */
export const FLIP_SWITCH = `(p_paused BOOLEAN)
SQL SECURITY INVOKER
BEGIN
  DECLARE v_version INT;
  ${ROLL_BACK_ON_ERROR};
  START TRANSACTION;
  SELECT version + 1 INTO v_version FROM sale_switch WHERE id = 1 FOR UPDATE;
  UPDATE sale_switch SET version = v_version, paused = p_paused WHERE id = 1;
  INSERT INTO switch_changes (version, paused, asked_ms) VALUES (v_version, p_paused, ${NOW_MS});
  COMMIT;
  SELECT v_version AS version;
END`;
