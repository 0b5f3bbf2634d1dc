import { closest as nearest, distance } from 'fastest-levenshtein';

/** The known word that a misspelt one most likely meant, if any is near. */
export function closest(word: string, known: string[]): string | undefined {
  const lowered = known.map((candidate) => candidate.toLowerCase());
  const match = nearest(word.toLowerCase(), lowered) as string | undefined;
  const isNear = match !== undefined && distance(word.toLowerCase(), match) <= Math.max(2, word.length / 3);
  return isNear ? known[lowered.indexOf(match)] : undefined;
}
