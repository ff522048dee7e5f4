const TURN = Math.fround(2 * Math.PI);

/**
 * `count` values of a 1 Hz sine that first goes negative, at `rate` values a second. The phase adds up in
 * float32, as the original's does: its drift moves a deep chorus's delay by whole samples.
 */
export function oscillation(count: number, rate: number): Float32Array {
  const increment = Math.fround(TURN / rate);
  const values = new Float32Array(count);
  for (let i = 0, phase = 0; i < count; i++) {
    values[i] = Math.sin(Math.fround(phase - TURN / 2));
    phase = Math.fround(phase + increment);
    if (phase >= TURN) phase = Math.fround(phase - TURN);
  }
  return values;
}
