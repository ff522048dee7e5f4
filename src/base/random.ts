/** Seeded randomness. Each use names its own stream, so no draw depends on what ran before it. */

/** Draws uniformly from [0, 1). */
export type Random = () => number;

/** An sfc32 generator whose state is a hash of the seed and the stream's name. */
export function createRandom(seed: number, ...stream: (string | number)[]): Random {
  let [a, b, c, counter] = [0x9e3779b9, 0x243f6a88, 0xb7e15162, 1];
  const next = (): number => {
    const sum = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return (sum >>> 0) / 2 ** 32;
  };
  const name = JSON.stringify([seed, ...stream]);
  for (let i = 0; i < name.length; i++) {
    c = Math.imul(c ^ name.charCodeAt(i), 0x01000193);
    next();
  }
  for (let i = 0; i < 12; i++) next();
  return next;
}

/** A whole number from `least` to `most`, both included. */
export function randomInteger(random: Random, least: number, most: number): number {
  return least + Math.floor(random() * (most - least + 1));
}

export function shuffled<T>(items: readonly T[], random: Random): T[] {
  const result = [...items];
  for (let i = result.length - 1; i > 0; i--) {
    const j = randomInteger(random, 0, i);
    [result[i], result[j]] = [result[j], result[i]];
  }
  return result;
}
