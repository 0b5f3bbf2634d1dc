import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { createGunzip } from 'node:zlib';
import { UsageError } from '../core/errors.ts';

const BYTE_ORDER_MARK = Buffer.from('\uFEFF');
const CHUNK_BYTES = 262_144;
const HEAD_BYTES = 32_768;
/** The longest row or line. It stops a stray quote from swallowing a file. */
export const MAX_RECORD_BYTES = 4_000_000;

/** Reads ahead until `enough`, and returns what it read beside a stream that still starts at the beginning. */
async function peek<T>(source: AsyncIterable<T>, enough: (seen: T[]) => boolean): Promise<[T[], AsyncIterable<T>]> {
  const iterator = source[Symbol.asyncIterator]();
  const seen: T[] = [];
  while (!enough(seen)) {
    const next = await iterator.next();
    if (next.done) break;
    seen.push(next.value);
  }
  async function* all(): AsyncIterable<T> {
    yield* seen;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return [seen, all()];
}

/** A file's text, read once from start to end, so a pipe will do. */
export interface Text {
  /** The first lines, by which the format is told. */
  head: string;
  chunks: AsyncIterable<Buffer>;
  /** Once the chunks are read: whether the gzip stream stopped before its end. */
  isCutShort(): boolean;
}

export async function openText(path: string, signal?: AbortSignal): Promise<Text> {
  const [[first], bytes] = await peek<Buffer>(
    createReadStream(path, { signal, highWaterMark: CHUNK_BYTES }),
    (seen) => seen.length > 0,
  );
  const isGzip = first?.[0] === 0x1f && first[1] === 0x8b;
  let isCutShort = false;

  async function* unpack(): AsyncIterable<Buffer> {
    const plain = isGzip ? pipeline(Readable.from(bytes), createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : bytes;
    try {
      yield* plain;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'Z_DATA_ERROR') throw new UsageError('its gzip data is damaged. Copy or compress it again');
      if (code !== 'Z_BUF_ERROR') throw error;
      isCutShort = true;
    }
  }

  const [seen, chunks] = await peek(unpack(), (buffers) => Buffer.concat(buffers).length >= HEAD_BYTES);
  if (seen[0]?.subarray(0, 3).equals(BYTE_ORDER_MARK)) seen[0] = seen[0].subarray(3);
  return { head: Buffer.concat(seen).toString('utf8', 0, HEAD_BYTES), chunks, isCutShort: () => isCutShort };
}

export async function* decoded({ chunks }: Text): AsyncIterable<string> {
  const decoder = new StringDecoder('utf8');
  for await (const chunk of chunks) yield decoder.write(chunk);
}
