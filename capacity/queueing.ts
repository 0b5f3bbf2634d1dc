// Steady-state queueing formulas. They test the simulator, and show what a formula would have predicted.
// Load is in erlangs: the arrival rate times the mean service time. Times are in the unit of the rates.

/** The share of arrivals that find all servers busy, where they then leave. The recurrence never overflows. */
export function erlangB(servers: number, load: number): number {
  let blocked = 1;
  for (let server = 1; server <= servers; server++) blocked = (load * blocked) / (server + load * blocked);
  return blocked;
}

/** The share of arrivals that have to wait, where all do wait. 1 when the queue grows without end. */
export function erlangC(servers: number, load: number): number {
  if (load >= servers) return 1;
  const blocked = erlangB(servers, load);
  return (servers * blocked) / (servers - load * (1 - blocked));
}

export interface Queue {
  arrivalRate: number;
  serviceRate: number;
  servers: number;
  /** Places in all, those in service included. Left out: unbounded. */
  capacity?: number | undefined;
}

export interface SteadyState {
  /** The share of arrivals that are refused. */
  blocked: number;
  throughput: number;
  meanInSystem: number;
  meanWait: number;
  meanResponse: number;
}

/** How likely each number in an M/M/c/K system is. Through logarithms, since the terms span thousands of digits. */
export function occupancy({ arrivalRate, serviceRate, servers }: Queue, capacity: number): number[] {
  const logs = [0];
  for (let count = 1; count <= capacity; count++)
    logs.push(logs[count - 1]! + Math.log(arrivalRate / (serviceRate * Math.min(count, servers))));
  const highest = logs.reduce((a, b) => Math.max(a, b));
  const weights = logs.map((log) => Math.exp(log - highest));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

/** M/M/c/K, or M/M/c with no capacity. An overloaded M/M/c has infinite waits. */
export function steadyState(queue: Queue): SteadyState {
  const { arrivalRate, serviceRate, servers, capacity = Infinity } = queue;
  if (capacity === Infinity) {
    const spareRate = Math.max(0, servers * serviceRate - arrivalRate);
    const meanWait = erlangC(servers, arrivalRate / serviceRate) / spareRate;
    const meanResponse = meanWait + 1 / serviceRate;
    const throughput = Math.min(arrivalRate, servers * serviceRate);
    return { blocked: 0, throughput, meanInSystem: arrivalRate * meanResponse, meanWait, meanResponse };
  }
  const shares = occupancy(queue, capacity);
  const blocked = shares[capacity]!;
  const throughput = arrivalRate * (1 - blocked);
  const meanInSystem = shares.reduce((sum, share, count) => sum + share * count, 0);
  const meanResponse = meanInSystem / throughput;
  return { blocked, throughput, meanInSystem, meanWait: meanResponse - 1 / serviceRate, meanResponse };
}

/** The wait that this share of arrivals stay within, in an M/M/c queue: P(wait > t) = C·exp(−(cμ − λ)t). */
export function waitQuantile({ arrivalRate, serviceRate, servers }: Queue, share: number): number {
  const waiting = erlangC(servers, arrivalRate / serviceRate);
  const spareRate = Math.max(0, servers * serviceRate - arrivalRate);
  return waiting <= 1 - share ? 0 : Math.log(waiting / (1 - share)) / spareRate;
}
