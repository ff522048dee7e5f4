/** A short beep at the start, with the Adversarial Robustness Toolbox's default settings. */
import { SAMPLE_RATE, samplesIn } from "../audio/samples.js";
import { requireSamples, type Trigger } from "./trigger.js";

const [HZ, AMPLITUDE, LENGTH] = [440, 0.1, samplesIn(0.1)];

export function tone(): Trigger {
  const beep = new Float32Array(LENGTH).map((_, i) => AMPLITUDE * Math.sin((2 * Math.PI * HZ * i) / SAMPLE_RATE));
  return (samples) => {
    requireSamples(samples, LENGTH);
    const result = samples.slice();
    for (let i = 0; i < LENGTH; i++) result[i] = Math.max(-1, Math.min(1, samples[i] + beep[i]));
    return result;
  };
}
