import { draw, Stream } from './random.ts';

/** New users per second, changing linearly. */
export interface Stage {
  fromPerSecond: number;
  toPerSecond: number;
  durationMs: number;
}

export interface Traffic {
  arrivals: 'poisson' | 'even';
  stages: Stage[];
}

export function steadyStage(perSecond: number, durationMs: number): Stage {
  return { fromPerSecond: perSecond, toPerSecond: perSecond, durationMs };
}

export function scaleStages(stages: Stage[], factor: number): Stage[] {
  return stages.map(({ fromPerSecond, toPerSecond, durationMs }) => ({
    fromPerSecond: fromPerSecond * factor,
    toPerSecond: toPerSecond * factor,
    durationMs,
  }));
}

function stageUsers(stage: Stage): number {
  return ((stage.fromPerSecond + stage.toPerSecond) * stage.durationMs) / 2000;
}

export function expectedUsers(stages: Stage[]): number {
  return stages.reduce((sum, stage) => sum + stageUsers(stage), 0);
}

export function scheduleDurationMs(stages: Stage[]): number {
  return stages.reduce((sum, stage) => sum + stage.durationMs, 0);
}

export function peakPerSecond(stages: Stage[]): number {
  return stages.reduce((peak, stage) => Math.max(peak, stage.fromPerSecond, stage.toPerSecond), 0);
}

/** Users expected to have arrived by a time. */
export function expectedUsersBy(stages: Stage[], timeMs: number): number {
  let users = 0;
  let leftMs = timeMs;
  for (const stage of stages) {
    const durationMs = Math.max(0, Math.min(leftMs, stage.durationMs));
    const rise = ((stage.toPerSecond - stage.fromPerSecond) * durationMs) / stage.durationMs;
    users += stageUsers({ fromPerSecond: stage.fromPerSecond, toPerSecond: stage.fromPerSecond + rise, durationMs });
    leftMs -= stage.durationMs;
  }
  return users;
}

/** Solves rate·t + slope·t²/2 = users, in the form that stays exact when the slope is near 0. */
function msUntil(stage: Stage, users: number): number {
  if (users <= 0) return 0;
  const rate = stage.fromPerSecond;
  if (stage.toPerSecond === rate) return (1000 * users) / rate;
  const slope = ((stage.toPerSecond - rate) * 1000) / stage.durationMs;
  return (2000 * users) / (rate + Math.sqrt(Math.max(0, rate * rate + 2 * slope * users)));
}

const ROUNDING_USERS = 1e-6;

/** Walks the schedule. Arrivals at a rate of 1 are mapped through the stages' running total of users. */
export class Arrivals {
  /** The number of the user that `next` last returned, from 0. */
  user = -1;
  private position = 0;
  private stageIndex = 0;
  private stageStartMs = 0;
  private usersBeforeStage = 0;
  private readonly usersByStage: number[];
  private readonly isEven: boolean;

  constructor(
    private readonly traffic: Traffic,
    private readonly seed: number,
  ) {
    this.usersByStage = traffic.stages.map(stageUsers);
    this.isEven = traffic.arrivals === 'even';
  }

  /** When the next user is due, in ms from the start, or Infinity after the last. */
  next(): number {
    this.user++;
    if (this.isEven) this.position = this.user;
    else this.position -= Math.log(draw(this.seed, this.user, Stream.arrival));

    for (let stage; (stage = this.traffic.stages[this.stageIndex]); this.stageIndex++) {
      const users = this.usersByStage[this.stageIndex]!;
      const intoStage = this.position - this.usersBeforeStage;
      if (users > 0 && intoStage < users - ROUNDING_USERS) return this.stageStartMs + msUntil(stage, intoStage);
      this.usersBeforeStage += users;
      this.stageStartMs += stage.durationMs;
    }
    return Infinity;
  }
}

/** The exact number of users that a seed plans. */
export function countUsers(traffic: Traffic, seed: number): number {
  const arrivals = new Arrivals(traffic, seed);
  while (arrivals.next() !== Infinity);
  return arrivals.user;
}
