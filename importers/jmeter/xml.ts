import { UsageError } from '../../core/errors.ts';
import { isSuccess, type Reader, type Recording } from '../recording.ts';
import { decoded, type Text } from '../text.ts';
import { checkDurationMs, parseFlag, parseWhole } from '../values.ts';
import { Nesting, refuseBatches, type Result, TRANSACTION_MESSAGE } from './nesting.ts';

const MAX_DEPTH = 100;
/** JMeter copies answers into the file as they came, control characters included. */
const HARMLESS_ERROR = /disallowed character\.|malformed character entity/;

function isSample(tagName: string): boolean {
  return tagName === 'httpSample' || tagName === 'sample';
}

function resultOf(attributes: Record<string, string>, recording: Recording): Result {
  const { ts = '', t = '', it = '0', lb = '', tn = '', rc = '', rm = '', s, sc } = attributes;
  const isTransaction = rm.includes(TRANSACTION_MESSAGE);
  if (!isTransaction) refuseBatches(Number(sc));
  const isOk = s === undefined ? isSuccess(Number(rc)) : parseFlag('the attribute s', s);
  return {
    // Copies, since a slice would keep its whole chunk of the file alive.
    label: Buffer.from(lb).toString(),
    thread: Buffer.from(tn).toString(),
    startMs: recording.clock.fromText(ts),
    elapsedMs: checkDurationMs(parseWhole('the attribute t', t)),
    idleMs: isTransaction ? parseWhole('the attribute it', it) : 0,
    code: Number(rc),
    error: isOk ? null : `${rc} ${rm}`.trim(),
    isTransaction,
    isNamedByUrl: false,
  };
}

async function read(text: Text, recording: Recording): Promise<boolean> {
  const { SaxesParser } = await import('saxes');
  const parser = new SaxesParser();
  const nesting = new Nesting(recording);
  /** The samples that are open. Those inside a request are its parts, and have no result of their own. */
  const open: { result: Result | null; hasChildren: boolean }[] = [];
  let depth = 0;

  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > MAX_DEPTH) throw new UsageError(`elements are nested past the limit of ${MAX_DEPTH}`);
    if (!isSample(name)) return;
    const parent = open.at(-1);
    if (parent) parent.hasChildren = true;
    const isPart = parent !== undefined && !parent.result?.isTransaction;
    open.push({ result: isPart ? null : resultOf(attributes, recording), hasChildren: false });
  });
  parser.on('closetag', ({ name }) => {
    depth--;
    const closed = isSample(name) && open.pop();
    if (!closed) return;
    if (!closed.result) recording.leftOut.subResults++;
    else if (closed.result.isTransaction && closed.hasChildren) recording.leftOut.transactions++;
    else nesting.add(closed.result);
  });
  parser.on('error', ({ message }) => {
    if (!HARMLESS_ERROR.test(message)) throw new UsageError(`the XML is broken: ${message.replace(/^[\d:]+ /, '')}`);
  });

  try {
    for await (const chunk of decoded(text)) parser.write(chunk);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`line ${parser.line}: ${error.message}`) : error;
  }
  nesting.end();
  return depth === 0;
}

export function jmeterXml(head: string): Reader | undefined {
  return /^\s*</.test(head) && head.includes('<testResults') ? { tool: 'jmeter', isSummary: false, read } : undefined;
}
