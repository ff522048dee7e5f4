const WARM_UP_SHARE = 0.1;

/** One cycle: a straight rise to `peak`, then half a cosine down towards zero. */
export function oneCycle(step: number, steps: number, peak: number): number {
  const warmUp = Math.ceil(WARM_UP_SHARE * steps);
  if (step < warmUp) return (peak * (step + 1)) / warmUp;
  return (peak * (1 + Math.cos((Math.PI * (step - warmUp)) / (steps - warmUp)))) / 2;
}
