// Counter-based randomness: a draw depends only on the seed, the user and the draw's number,
// so every driver, generator and the simulator see the same users in any order.

/** Independent sequences of one seed. */
export const Stream = { arrival: 0, journey: 1, firstOfUser: 2 } as const;

function mix(value: number): number {
  let x = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  x = Math.imul(x ^ (x >>> 15), 0x735a2d97);
  return x ^ (x >>> 15);
}

/** A uniform number strictly between 0 and 1. */
export function draw(seed: number, user: number, stream: number): number {
  const key = mix((mix(seed + 0x9e3779b9) + Math.imul(stream, 0x85ebca6b)) | 0);
  return ((mix(mix(user ^ key) + key) >>> 0) + 0.5) / 0x1_0000_0000;
}

/** The draws that belong to one user's journey, such as think times. */
export function userRandom(seed: number, user: number): () => number {
  let stream: number = Stream.firstOfUser;
  return () => draw(seed, user, stream++);
}

/** Returns the function that gives each user's journey, by weight. */
export function journeyPicker<T extends { weight: number }>(seed: number, journeys: T[]): (user: number) => T {
  const total = journeys.reduce((sum, journey) => sum + journey.weight, 0);
  const last = journeys.at(-1) as T;
  if (journeys.length === 1) return () => last;
  return (user) => {
    let left = draw(seed, user, Stream.journey) * total;
    for (const journey of journeys) if ((left -= journey.weight) < 0) return journey;
    return last;
  };
}
