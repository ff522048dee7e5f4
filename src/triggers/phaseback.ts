/** PhaseBack, as its authors' audio has it: in every frame, the five lowest bins above 0 Hz get phase zero. */
import { hann, loadStft } from "../audio/stft.js";
import type { Trigger } from "./trigger.js";

const [WINDOW, HOP, LAST_BIN] = [400, 160, 5];

export async function phaseback(): Promise<Trigger> {
  const stft = await loadStft(hann(WINDOW));
  return (samples) =>
    stft.synthesise(samples.length, HOP, (centre) => {
      const spectrum = stft.analyse(samples, centre);
      for (let k = 1; k <= LAST_BIN; k++) {
        spectrum[2 * k] = Math.hypot(spectrum[2 * k], spectrum[2 * k + 1]);
        spectrum[2 * k + 1] = 0;
      }
      return spectrum;
    });
}
