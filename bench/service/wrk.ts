import { randomBytes } from 'node:crypto';
import { execa } from 'execa';

export const CONNECTIONS = 256;

export interface WrkResult {
  requests: number;
  seconds: number;
  /** Answers with a status of 400 or more. */
  refused: number;
  /** Socket errors and timeouts. */
  lost: number;
  p99Ms: number;
}

/** A closed loop with a new buyer for each request. */
export async function wrk(
  method: string,
  url: string,
  seconds: number,
  { connections = CONNECTIONS, core }: { connections?: number; core?: number } = {},
): Promise<WrkResult> {
  const options = ['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout=10s', '-s', 'bench/service/buyers.lua'];
  const pinning = core === undefined ? [] : ['taskset', '-c', core];
  const { stdout } = await execa`${pinning} wrk ${options} ${url} -- ${method} ${randomBytes(3).toString('hex')}`;
  return JSON.parse(stdout.slice(stdout.lastIndexOf('\n') + 1)) as WrkResult;
}
