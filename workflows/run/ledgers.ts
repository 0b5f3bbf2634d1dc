// Takes the audit's snapshot, once the work that was accepted has drained.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Audit } from '../../analysis/audit/audit.ts';
import type { AuditConfig } from '../../core/config/audit.ts';
import type { Config } from '../../core/config/file.ts';
import { UsageError } from '../../core/errors.ts';
import type { Evidence, Ledger } from '../../core/evidence.ts';
import type { Surroundings } from '../../core/play/playbook.ts';
import { runScope } from '../../core/play/template.ts';
import { readSqlLedgers } from '../../runner/sql-ledger.ts';
import { ADMIN_TOKEN_VARIABLE, ledgerPath, referenceSales, type SaleLedger } from '../../scenarios/sale.ts';
import { pickEnv } from './load.ts';
import { namesUnder } from './templates.ts';

const POLL_EVERY_MS = 200;
/** Stores may have only just come back from a fault. */
const REFERENCE_WAIT_MS = 30_000;

export interface Auditor {
  /** Fails now, rather than after the load, if the ledger cannot be read. */
  check(): Promise<unknown>;
  /** After Ctrl-C it takes one look, without waiting. */
  collect(replay: Evidence['replay'], signal: AbortSignal | undefined): Promise<Ledger[]>;
}

export function toLedger(saleId: string, sale: SaleLedger, zeroEpochMs: number): Ledger {
  const since = (epochMs: number | null): number | null => (epochMs === null ? null : epochMs - zeroEpochMs);
  return {
    item: saleId,
    stock: sale.stock,
    sold: sale.sold,
    perBuyerLimit: 1,
    opensMs: since(sale.startsAtMs),
    closesMs: since(sale.endsAtMs),
    pauses: sale.pauses.map(({ fromMs, untilMs }) => ({ fromMs: fromMs - zeroEpochMs, untilMs: since(untilMs) })),
    rows: sale.bookings.map(({ orderId, buyer, committedAtMs }) => ({
      orderId,
      buyer,
      quantity: 1,
      released: false,
      committedMs: since(committedAtMs),
    })),
    orders: sale.orders,
  };
}

function referenceAuditor(saleIds: string[], url: string, surroundings: Surroundings): Auditor {
  const read = async (saleId: string): Promise<SaleLedger> => {
    const response = await fetch(url + ledgerPath(saleId), {
      headers: { authorization: `Bearer ${surroundings.env[ADMIN_TOKEN_VARIABLE]}` },
      redirect: 'error',
      signal: AbortSignal.timeout(REFERENCE_WAIT_MS),
    });
    if (!response.ok) throw new Error(`the service answered ${response.status} for the sale's ledger`);
    return (await response.json()) as SaleLedger;
  };
  return {
    check: async () => {},
    async collect(_, signal) {
      const deadlineMs = Date.now() + REFERENCE_WAIT_MS;
      const ledgers: Ledger[] = [];
      for (const saleId of saleIds) {
        for (; ; await sleep(POLL_EVERY_MS)) {
          const isLastLook = signal?.aborted || Date.now() > deadlineMs;
          const sale = await read(saleId).catch((error: unknown) => (isLastLook ? Promise.reject(error) : undefined));
          if (!sale || (sale.backlog > 0 && !isLastLook)) continue;
          const ledger = toLedger(saleId, sale, surroundings.zeroEpochMs);
          // An interrupted run leaves bookings that are merely on their way.
          ledgers.push(sale.backlog > 0 && signal?.aborted ? { ...ledger, orders: null } : ledger);
          break;
        }
      }
      return ledgers;
    },
  };
}

function holds(ledgers: Ledger[], replay: Evidence['replay']): boolean {
  const audit = new Audit(ledgers);
  replay(audit);
  const { checks } = audit.finish({ hasWholeHistory: false });
  // Rows that come later can mend only these. An oversell stays one.
  const isLacking = checks.some(({ name, verdict }) => verdict !== 'pass' && name !== 'one order a buyer');
  return !isLacking || ledgers.some(({ rows, stock }) => rows.filter((row) => !row.released).length > stock);
}

function sqlAuditor(audit: AuditConfig, stock: number | string, surroundings: Surroundings): Auditor {
  const scope = runScope({ ...surroundings, env: pickEnv(namesUnder('env.', audit), process.env) });
  const read = (): Promise<Ledger[]> => readSqlLedgers(audit, stock, scope);
  return {
    check: read,
    async collect(replay, signal) {
      const deadlineMs = Date.now() + audit.waitMs;
      let ledgers = await read();
      while (!signal?.aborted && Date.now() < deadlineMs) {
        await sleep(Math.min(Math.max(audit.quietMs, POLL_EVERY_MS), deadlineMs - Date.now()));
        const earlier = ledgers;
        ledgers = await read();
        if (isDeepStrictEqual(earlier, ledgers) && holds(ledgers, replay)) return ledgers;
      }
      if (signal?.aborted) throw new Error('the run was interrupted before late orders could be waited for');
      return ledgers;
    },
  };
}

export function saleIdsOf({ setup }: Config, { variables }: Pick<Surroundings, 'variables'>): string[] {
  return referenceSales(setup).map(({ variable }) => String(variables[variable]));
}

/** undefined when the run has nothing to audit. */
export function auditorFor(config: Config, url: string, surroundings: Surroundings): Auditor | undefined {
  const { audit } = config;
  const saleIds = saleIdsOf(config, surroundings);
  if (!audit) return saleIds.length > 0 ? referenceAuditor(saleIds, url, surroundings) : undefined;
  const stock = audit.stock ?? config.stock;
  if (stock === undefined) throw new UsageError('The audit needs the stock. Add `stock: 100`, or `audit.stock`.');
  return sqlAuditor(audit, stock, surroundings);
}
