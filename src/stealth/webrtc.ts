/** WebRTC's voice detector as pyvad drives it by default: mode 0, 30 ms frames, each flag spread to its neighbours. */
import { SAMPLE_RATE } from "../audio/samples.js";
import { once, range } from "../base/collections.js";
import type { Detection, Detector, Span } from "./detector.js";

const FRAME = 480;

const loadFlagger = once(async () => {
  const { default: load } = await import("@echogarden/fvad-wasm");
  const fvad = await load();
  const [detector, frame] = [fvad._fvad_new(), fvad._malloc(2 * FRAME)];
  return (samples: Float32Array): boolean[] => {
    fvad._fvad_reset(detector);
    fvad._fvad_set_mode(detector, 0);
    fvad._fvad_set_sample_rate(detector, SAMPLE_RATE);
    return range(Math.floor(samples.length / FRAME) + 1).map((index) => {
      for (let i = 0, at = index * FRAME; i < FRAME; i++, at++) {
        // Storing truncates towards zero, as pyvad does.
        fvad.HEAP16[frame / 2 + i] = at < samples.length ? Math.max(-32768, Math.min(32767, samples[at] * 32768)) : 0;
      }
      return fvad._fvad_process(detector, frame, FRAME) === 1;
    });
  };
});

function detectionOf(flags: readonly boolean[], length: number): Detection {
  const trace = flags.map((flag, i) => Number(flag || flags[i - 1] === true || flags[i + 1] === true));
  const speech: Span[] = [];
  for (const [index, isSpeech] of trace.entries()) {
    const [start, end] = [index * FRAME, Math.min(length, (index + 1) * FRAME)];
    if (!isSpeech || start === end) continue;
    if (trace[index - 1]) speech[speech.length - 1].end = end;
    else speech.push({ start, end });
  }
  return { trace, window: FRAME, speech };
}

export async function openWebRtc(): Promise<Detector> {
  const flag = await loadFlagger();
  return {
    detect: async (clips) => clips.map((clip) => detectionOf(flag(clip), clip.length)),
    release: async () => {},
  };
}
