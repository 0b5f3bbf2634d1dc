// A sample file is a sequence of little-endian records, each starting with its tag. docs/runs.md has the layout.
import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import { UsageError } from '../core/errors.ts';
import { OTHER_LABEL, type Sample, type Sink, type UserEnd } from '../core/sample.ts';

const Tag = { label: 1, sample: 2, claim: 3, userEnd: 4 } as const;
const FATES = ['served', 'unserved', 'apart', 'crashed'] as const;
const SAMPLE_BYTES = 41;
const USER_END_BYTES = 16;
const MAX_LABELS = 0xffff;
const MAX_TEXT_CHARS = 1000;
/** Room for the largest record, with the labels that it brings. */
const SLACK_BYTES = 16 * 1024;
const CHUNK_BYTES = 256 * 1024;

function fateCode(fate: UserEnd['fate']): number {
  return fate === 'served' ? 0 : FATES.indexOf(fate);
}

export class SampleWriter implements Sink {
  private readonly fd: number;
  private readonly bytes = Buffer.alloc(CHUNK_BYTES + SLACK_BYTES);
  private readonly view = new DataView(this.bytes.buffer, this.bytes.byteOffset);
  private readonly labels = new Map<string, number>();
  private length = 0;

  constructor(path: string) {
    this.fd = openSync(path, 'wx');
    this.label(OTHER_LABEL);
  }

  sample(sample: Sample): void {
    const { view } = this;
    const { claim } = sample;
    const step = this.label(sample.step);
    const outcome = this.label(sample.outcome);
    const at = this.length;
    view.setUint8(at, claim ? Tag.claim : Tag.sample);
    view.setInt32(at + 1, sample.user, true);
    view.setUint16(at + 5, step, true);
    view.setUint16(at + 7, outcome, true);
    view.setFloat64(at + 9, sample.dueMs, true);
    view.setFloat64(at + 17, sample.startMs, true);
    view.setFloat64(at + 25, sample.endMs, true);
    view.setFloat32(at + 33, sample.lateMs, true);
    view.setUint16(at + 37, sample.status, true);
    view.setUint8(at + 39, fateCode(sample.fate));
    view.setUint8(at + 40, sample.endsStep ? 1 : 0);
    this.length += SAMPLE_BYTES;
    if (claim) {
      this.text(claim.item);
      this.text(claim.buyer);
      this.text(claim.orderId);
    }
    if (this.length >= CHUNK_BYTES) this.flush();
  }

  userEnd(end: UserEnd): void {
    const { view } = this;
    const journey = this.label(end.journey);
    const at = this.length;
    view.setUint8(at, Tag.userEnd);
    view.setInt32(at + 1, end.user, true);
    view.setUint16(at + 5, journey, true);
    view.setFloat64(at + 7, end.dueMs, true);
    view.setUint8(at + 15, fateCode(end.fate));
    this.length += USER_END_BYTES;
    if (this.length >= CHUNK_BYTES) this.flush();
  }

  flush(): void {
    writeFileSync(this.fd, this.bytes.subarray(0, this.length));
    this.length = 0;
  }

  close(): void {
    this.flush();
    closeSync(this.fd);
  }

  private label(text: string): number {
    const known = this.labels.get(text);
    if (known !== undefined) return known;
    if (this.labels.size === MAX_LABELS) return 0;
    this.bytes[this.length++] = Tag.label;
    this.text(text);
    // A copy, since a slice would keep the whole of its parent string alive.
    this.labels.set(Buffer.from(text).toString(), this.labels.size);
    return this.labels.size - 1;
  }

  private text(text: string): void {
    const size = text === '' ? 0 : this.bytes.write(text.slice(0, MAX_TEXT_CHARS), this.length + 2);
    this.view.setUint16(this.length, size, true);
    this.length += 2 + size;
  }
}

/** Streams a file to a sink. A last record that was cut short, as by a kill, is left out. */
export function readSampleFile(path: string, sink: Sink): void {
  // Twice the slack, so that reading a record that was cut short stays inside the buffer.
  const bytes = Buffer.alloc(CHUNK_BYTES + 2 * SLACK_BYTES);
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const labels: string[] = [];
  let at = 0;
  let length = 0;

  const label = (offset: number): string => labels[view.getUint16(offset, true)] ?? OTHER_LABEL;
  const text = (): string => {
    const start = at + 2;
    at = start + (start > length ? 0 : view.getUint16(at, true));
    return at === start ? '' : bytes.toString('utf8', start, at);
  };

  const readRecord = (): void => {
    const start = at;
    const tag = bytes[at];
    if (tag === Tag.sample || tag === Tag.claim) {
      at += SAMPLE_BYTES;
      const sample: Sample = {
        user: view.getInt32(start + 1, true),
        step: label(start + 5),
        outcome: label(start + 7),
        dueMs: view.getFloat64(start + 9, true),
        startMs: view.getFloat64(start + 17, true),
        endMs: view.getFloat64(start + 25, true),
        lateMs: view.getFloat32(start + 33, true),
        status: view.getUint16(start + 37, true),
        fate: FATES[bytes[start + 39]!] as Sample['fate'],
        endsStep: bytes[start + 40] === 1,
        claim: tag === Tag.claim ? { item: text(), buyer: text(), orderId: text() } : undefined,
      };
      if (at <= length) sink.sample(sample);
    } else if (tag === Tag.userEnd) {
      at += USER_END_BYTES;
      if (at > length) return;
      const user = view.getInt32(start + 1, true);
      const dueMs = view.getFloat64(start + 7, true);
      sink.userEnd({ user, journey: label(start + 5), dueMs, fate: FATES[bytes[start + 15]!]! });
    } else if (tag === Tag.label) {
      at++;
      labels.push(text());
    } else {
      throw new UsageError(`${path} is damaged: it holds a record of unknown type. Use another copy of the run.`);
    }
  };

  const fd = openSync(path, 'r');
  try {
    for (let isLastChunk = false; !isLastChunk;) {
      bytes.copyWithin(0, at, length);
      length -= at;
      at = 0;
      const size = readSync(fd, bytes, length, CHUNK_BYTES, null);
      length += size;
      isLastChunk = size === 0;
      while (at < (isLastChunk ? length : length - SLACK_BYTES)) readRecord();
    }
  } finally {
    closeSync(fd);
  }
}
