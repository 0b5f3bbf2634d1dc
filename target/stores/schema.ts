// The databases' default collation is ascii_bin, so ids are compared as bytes.
// Once released, a migration is never edited: a change is a new one at the end of its list.
import type { Migrations } from './migrate.ts';
import { BOOK, FLIP_SWITCH, ORDER_PRODUCT } from './procedures.ts';

function table(name: string, columns: string): string {
  return `CREATE TABLE IF NOT EXISTS ${name} (${columns}) ENGINE = InnoDB`;
}

function procedure(name: string, definition: string): string[] {
  return [`DROP PROCEDURE IF EXISTS ${name}`, `CREATE PROCEDURE ${name} ${definition}`];
}

/** What it takes to sell an item: in the main database, and in the hot one. */
const selling = [
  table(
    'sales',
    `id VARCHAR(16) PRIMARY KEY,
     product_id VARCHAR(16) NOT NULL,
     strategy VARCHAR(16) NOT NULL,
     funnel_share DOUBLE NOT NULL,
     stock INT NOT NULL,
     sold INT NOT NULL DEFAULT 0,
     decisions BIGINT NOT NULL DEFAULT 0,
     starts_ms BIGINT,
     ends_ms BIGINT,
     created_ms BIGINT NOT NULL,
     placement ENUM('here', 'copying', 'fenced', 'gone', 'arriving') NOT NULL DEFAULT 'here',
     KEY (created_ms),
     CHECK (sold <= stock)`,
  ),
  // Units are numbered from 1 under the sale's row lock, so they commit in order.
  // redis-counter takes no such lock: its bookings have no unit, and get 0 once they are drained.
  table(
    'bookings',
    `sale_id VARCHAR(16) NOT NULL,
     buyer VARCHAR(128) NOT NULL,
     unit INT,
     order_id VARCHAR(40) NOT NULL,
     committed_ms BIGINT NOT NULL,
     PRIMARY KEY (sale_id, buyer),
     KEY by_unit (sale_id, unit)`,
  ),
  table('drain_cursors', 'sale_id VARCHAR(16) PRIMARY KEY, unit INT NOT NULL'),
  table('sale_switch', 'id TINYINT PRIMARY KEY, version INT NOT NULL, paused BOOLEAN NOT NULL'),
  'INSERT IGNORE INTO sale_switch VALUES (1, 0, FALSE)',
  table('flushes', 'id TINYINT PRIMARY KEY, flushes BIGINT NOT NULL'),
  'INSERT IGNORE INTO flushes VALUES (1, 0)',
  ...procedure('book', BOOK),
];

const shop = [
  table(
    'products',
    `id VARCHAR(16) PRIMARY KEY,
     name VARCHAR(200) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci NOT NULL,
     description TEXT CHARACTER SET utf8mb4 NOT NULL,
     sale_id VARCHAR(16),
     stock INT NOT NULL,
     modified_ms BIGINT NOT NULL,
     KEY (name)`,
  ),
  table(
    'product_bookings',
    `order_id VARCHAR(40) PRIMARY KEY,
     product_id VARCHAR(16) NOT NULL,
     buyer VARCHAR(128) NOT NULL,
     committed_ms BIGINT NOT NULL`,
  ),
  table(
    'switch_changes',
    'version INT PRIMARY KEY, paused BOOLEAN NOT NULL, asked_ms BIGINT NOT NULL, acknowledged_ms BIGINT',
  ),
  table('events', 'id VARCHAR(16) PRIMARY KEY, at_ms BIGINT NOT NULL, event TEXT NOT NULL, KEY (at_ms)'),
  table('alerts', 'name VARCHAR(64) PRIMARY KEY, seen_ms BIGINT NOT NULL'),
  ...procedure('order_product', ORDER_PRODUCT),
  ...procedure('flip_switch', FLIP_SWITCH),
];

const orders = [
  table(
    'orders',
    `buyer VARCHAR(128) NOT NULL,
     order_id VARCHAR(40) NOT NULL,
     item_id VARCHAR(16) NOT NULL,
     committed_ms BIGINT NOT NULL,
     deliveries INT NOT NULL DEFAULT 1,
     PRIMARY KEY (buyer, order_id)`,
  ),
  table(
    'orders_by_item',
    `item_id VARCHAR(16) NOT NULL,
     spread TINYINT UNSIGNED NOT NULL,
     order_id VARCHAR(40) NOT NULL,
     buyer VARCHAR(128) NOT NULL,
     deliveries INT NOT NULL DEFAULT 1,
     PRIMARY KEY (item_id, spread, order_id)`,
  ),
];

export const MAIN_MIGRATIONS: Migrations = [[...selling, ...shop]];
export const HOT_MIGRATIONS: Migrations = [selling];
export const ORDER_MIGRATIONS: Migrations = [orders];
