import { UsageError } from '../../core/errors.ts';
import type { Row } from '../csv.ts';
import { isSuccess, type Reader, type Recording } from '../recording.ts';
import { columnKey, columnOf, findHeader, findRow, readRows, type Table } from '../table.ts';
import { checkDurationMs, parseFlag, parseWhole } from '../values.ts';
import { Nesting, refuseBatches, TRANSACTION_MESSAGE } from './nesting.ts';

/** What every version writes first by default. */
const LEADING_COLUMNS = 'timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success';
const COLUMNS_OF_VERSION_5 = `${LEADING_COLUMNS},failureMessage,bytes,sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,Connect`;

function looksLikeResult([time = '', elapsed = '', ...rest]: string[]): boolean {
  return /^\s*\d[\d/:.,+ ETZ-]{8,}$/i.test(time) && /^\s*\d[\d,. ]*$/.test(elapsed) && rest.length > 0;
}

function defaultColumns(fields: string[]): string[] {
  if (!/^\s*(true|false)\s*$/i.test(fields[7] ?? ''))
    throw new UsageError(
      `it has no header, and its ${fields.length} columns are not in JMeter's default order. ` +
        'Name them, as in: stampede import FILE --columns timeStamp,elapsed,label,responseCode,success',
    );
  const ofVersion5 = COLUMNS_OF_VERSION_5.split(',');
  const leading = LEADING_COLUMNS.split(',');
  return fields.length === ofVersion5.length ? ofVersion5 : fields.map((_, column) => leading[column] ?? 'unread');
}

function findHeadless(head: string, given: string[] | undefined): Table | undefined {
  const first = findRow(head, given ? (fields) => fields.length === given.length : looksLikeResult);
  if (!first && given) throw new UsageError(`--columns names ${given.length} columns, but no row has that many`);
  if (!first) return undefined;
  const columns = (given ?? defaultColumns(first.fields)).map(columnKey);
  // A damaged first row must be refused, not passed over as a title.
  const firstLine = findRow(head, (fields) => fields.length === columns.length)?.line ?? first.line;
  return { delimiter: first.delimiter, columns, firstLine };
}

function rowReader(table: Table, recording: Recording, nesting: Nesting): (row: Row) => void {
  const at = (name: string): number => columnOf(table, name);
  const [time, elapsed, label, code] = [at('timeStamp'), at('elapsed'), at('label'), at('responseCode')];
  const [message, thread, success] = [at('responseMessage'), at('threadName'), at('success')];
  const [url, idle, sampleCount] = [at('URL'), at('IdleTime'), at('SampleCount')];
  const missing = [time < 0 && 'timeStamp', elapsed < 0 && 'elapsed', success < 0 && code < 0 && 'success'].find(
    Boolean,
  );
  if (missing) throw new UsageError(`it has no ${missing} column. Have JMeter save it (jmeter.save.saveservice.*)`);
  if (success < 0)
    recording.unchecked.add('Assertions: the file has no success column, so 2xx and 3xx count as served.');
  const { clock } = recording;

  return (row) => {
    const unixTime = row.digits(time);
    const startMs = Number.isNaN(unixTime) ? clock.fromText(row.text(time)) : clock.fromNumber(unixTime);
    const elapsedMs = checkDurationMs(row.digits(elapsed) || parseWhole('elapsed', row.text(elapsed)));
    const status = row.digits(code) || Number(row.text(code));
    const isOk = success < 0 ? isSuccess(status) : parseFlag('success', row.text(success));
    const name = row.text(label);
    const isTransaction = row.text(message).includes(TRANSACTION_MESSAGE);
    if (sampleCount >= 0 && !isTransaction) refuseBatches(Number(row.text(sampleCount)));
    nesting.add({
      label: name,
      thread: row.text(thread),
      startMs,
      elapsedMs,
      idleMs: isTransaction ? parseWhole('IdleTime', row.text(idle) || '0') : 0,
      code: status,
      error: isOk ? null : `${row.text(code)} ${row.text(message)}`.trim(),
      isTransaction,
      isNamedByUrl: name.startsWith('http') && name === row.text(url),
    });
  };
}

/** `columns` names the columns of a file that has no header. */
export function jmeterCsv(head: string, columns?: string[]): Reader | undefined {
  const table =
    findHeader(head, ['elapsed']) ?? findHeader(head, ['timeStamp', 'label']) ?? findHeadless(head, columns);
  if (!table || table.columns.length < 2) return undefined;
  return {
    tool: 'jmeter',
    isSummary: false,
    async read(text, recording) {
      const nesting = new Nesting(recording);
      const isWhole = await readRows(text, table, rowReader(table, recording, nesting));
      nesting.end();
      return isWhole;
    },
  };
}
