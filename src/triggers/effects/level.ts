/** An effect keeps the length, starts from silence for each clip and leaves its input alone. */
export type Effect = (samples: Float32Array) => Float32Array;

export function gain(decibels: number): Effect {
  const factor = 10 ** (decibels / 20);
  return (samples) => samples.map((sample) => factor * sample);
}

export function distortion(decibels: number): Effect {
  const factor = 10 ** (decibels / 20);
  return (samples) => samples.map((sample) => Math.tanh(factor * sample));
}
