// A JTL lists a transaction beside its requests, and a request beside its redirects and embedded resources.
// Each request must count once. A thread does one thing at a time, so its rows show what lies inside what.
import { UsageError } from '../../core/errors.ts';
import { Outcome } from '../../core/sample.ts';
import { failureOutcome, httpStatus, type Recording } from '../recording.ts';

/** JMeter's open model names a new thread for each arrival, so idle threads are forgotten. */
const THREADS_REMEMBERED = 30_000;

export const TRANSACTION_MESSAGE = 'Number of samples in transaction';

export function refuseBatches(sampleCount: number): void {
  if (sampleCount > 1)
    throw new UsageError(
      `the row stands for ${sampleCount} samples, so their times are lost. Run JMeter without mode=Statistical`,
    );
}

export interface Result {
  label: string;
  thread: string;
  startMs: number;
  elapsedMs: number;
  /** A transaction's pauses, which its elapsed time leaves out. */
  idleMs: number;
  code: number;
  /** The code and message of a failed result. null for a success. */
  error: string | null;
  isTransaction: boolean;
  /** Whether the label is the result's URL, as with sub-results that JMeter did not rename. */
  isNamedByUrl: boolean;
}

interface Thread {
  /** The last result that counted, or that may. */
  label: string;
  step: string;
  startMs: number;
  endMs: number;
  isNamedByUrl: boolean;
  /** A transaction that counts unless the thread's next result lies inside it. */
  held: { elapsedMs: number; status: number; outcome: string } | null;
}

export class Nesting {
  private threads = new Map<string, Thread>();
  private idleThreads = new Map<string, Thread>();

  constructor(private readonly recording: Recording) {}

  add(result: Result): void {
    const { recording } = this;
    const last = this.threads.get(result.thread) ?? this.remember(result.thread);
    if (isSubResult(result, last)) {
      recording.leftOut.subResults++;
      return;
    }
    if (closesTransaction(result, last)) {
      recording.leftOut.transactions++;
      return;
    }
    if (opensTransaction(last, result)) this.dropHeld(last);
    else this.countHeld(last);

    const { startMs, elapsedMs } = result;
    const status = httpStatus(result.code);
    const outcome = result.error === null ? Outcome.ok : failureOutcome(status, result.error);
    last.step = recording.steps.of(result.label);
    last.label = result.label;
    last.startMs = startMs;
    last.endMs = endOf(result);
    last.isNamedByUrl = result.isNamedByUrl;
    if (result.isTransaction) last.held = { elapsedMs, status, outcome };
    else recording.request(last.step, startMs, elapsedMs, status, outcome);
  }

  end(): void {
    for (const thread of [...this.idleThreads.values(), ...this.threads.values()]) this.countHeld(thread);
  }

  private dropHeld(thread: Thread): void {
    this.recording.leftOut.transactions++;
    thread.held = null;
  }

  private countHeld(thread: Thread): void {
    const { step, startMs, held } = thread;
    if (held) this.recording.request(step, startMs, held.elapsedMs, held.status, held.outcome);
    thread.held = null;
  }

  private remember(name: string): Thread {
    const thread = this.idleThreads.get(name) ?? {
      label: '',
      step: '',
      startMs: NaN,
      endMs: NaN,
      isNamedByUrl: false,
      held: null,
    };
    this.idleThreads.delete(name);
    if (this.threads.size >= THREADS_REMEMBERED) {
      for (const idle of this.idleThreads.values()) this.countHeld(idle);
      this.idleThreads = this.threads;
      this.threads = new Map();
    }
    this.threads.set(name, thread);
    return thread;
  }
}

function endOf({ startMs, elapsedMs, idleMs }: Result): number {
  return startMs + elapsedMs + idleMs;
}

/** Without thread names, a transaction that overlaps another is more likely a second user's than a part of it. */
function canNest(result: Result, last: Thread): boolean {
  return !(result.isTransaction && last.held && (result.thread === '' || result.label === last.label));
}

/** A transaction's row follows its requests by default. */
function closesTransaction(result: Result, last: Thread): boolean {
  if (!result.isTransaction || !canNest(result, last)) return false;
  if (last.held) return last.startMs >= result.startMs && last.endMs <= endOf(result);
  return last.startMs >= result.startMs && last.startMs <= endOf(result);
}

/** With "Generate parent sample", a transaction's row comes before its requests. */
function opensTransaction(last: Thread, result: Result): boolean {
  if (!last.held || !canNest(result, last) || result.startMs < last.startMs) return false;
  return result.startMs < last.endMs || endOf(result) <= last.endMs;
}

/** JMeter names the sub-results of `login` `login-0`, `login-1`, `login-1-0` and so on, or else by their URLs. */
function isSubResult(result: Result, parent: Thread): boolean {
  if (parent.held || result.isTransaction) return false;
  if (!(result.startMs < parent.endMs || endOf(result) <= parent.endMs)) return false;
  if (result.isNamedByUrl && !parent.isNamedByUrl) return result.thread !== '' && result.startMs >= parent.startMs;
  const { label } = result;
  return (
    label[parent.label.length] === '-' &&
    label.startsWith(parent.label) &&
    /^(-\d+)+$/.test(label.slice(parent.label.length))
  );
}
