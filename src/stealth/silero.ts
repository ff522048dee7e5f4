/** Silero VAD's own model, with the default rules of its `get_speech_timestamps`. */
import { createRequire } from "node:module";
import { SAMPLE_RATE, samplesIn } from "../audio/samples.js";
import { range } from "../base/collections.js";
import { readInput } from "../base/files.js";
import { type Compute, openSession } from "../graph/session.js";
import type { Values } from "../graph/tensor.js";
import type { Detector, Span } from "./detector.js";

/** Without the context the model reports no speech, and no error. */
const [CONTEXT, WINDOW] = [64, 512];
const STATE_SIZE = 128;
const [OPEN_AT, RELEASE_BELOW] = [0.5, 0.35];
const [LEAST_SPEECH, LEAST_SILENCE, MARGIN] = [0.25, 0.1, 0.03].map(samplesIn);

export function sileroSpans(trace: readonly number[], length: number): Span[] {
  const spans: Span[] = [];
  let [start, candidateEnd] = [-1, -1];
  for (const [index, probability] of trace.entries()) {
    const at = index * WINDOW;
    if (probability >= OPEN_AT) {
      if (start < 0) start = at;
      candidateEnd = -1;
    } else if (start >= 0 && probability < RELEASE_BELOW) {
      if (candidateEnd < 0) candidateEnd = at;
      if (at - candidateEnd >= LEAST_SILENCE) {
        spans.push({ start, end: candidateEnd });
        start = -1;
      }
    }
  }
  if (start >= 0) spans.push({ start, end: length });
  // Gaps are at least the least silence, so margins never meet.
  return spans
    .filter((span) => span.end - span.start > LEAST_SPEECH)
    .map((span) => ({ start: Math.max(0, span.start - MARGIN), end: Math.min(length, span.end + MARGIN) }));
}

export async function openSilero(compute?: Compute): Promise<Detector> {
  const model = readInput(createRequire(import.meta.url).resolve("#silero-model"));
  const session = await openSession<"output" | "stateN">(model, compute);
  const sr = { shape: [], data: BigInt64Array.of(BigInt(SAMPLE_RATE)) };
  return {
    // Each clip has its own row of state. A shorter one runs on through zeros, whose output is dropped.
    async detect(clips) {
      const windowCounts = clips.map((clip) => Math.ceil(clip.length / WINDOW));
      const traces = clips.map((): number[] => []);
      let state: Values = {
        shape: [2, clips.length, STATE_SIZE],
        data: new Float32Array(2 * clips.length * STATE_SIZE),
      };
      for (const index of range(Math.max(...windowCounts))) {
        const data = new Float32Array(clips.length * (CONTEXT + WINDOW));
        const first = Math.max(0, index * WINDOW - CONTEXT);
        for (const [row, clip] of clips.entries()) {
          data.set(clip.subarray(first, (index + 1) * WINDOW), row * (CONTEXT + WINDOW) + (index === 0 ? CONTEXT : 0));
        }
        const { output, stateN } = await session.run({
          input: { shape: [clips.length, CONTEXT + WINDOW], data },
          state,
          sr,
        });
        state = stateN;
        for (const [row, trace] of traces.entries()) if (index < windowCounts[row]) trace.push(output.data[row]);
      }
      return traces.map((trace, row) => ({ trace, window: WINDOW, speech: sileroSpans(trace, clips[row].length) }));
    },
    release: session.release,
  };
}
