// Preloaded into a service process. Each SIGUSR2 moves its wall clock: an hour ahead, then back again.
const SKEW_MS = 3_600_000;

const TrueDate = Date;
let offsetMs = 0;
const now = (): number => TrueDate.now() + offsetMs;

globalThis.Date = new Proxy(TrueDate, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
  get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)),
});

process.on('SIGUSR2', () => (offsetMs = SKEW_MS - offsetMs));
