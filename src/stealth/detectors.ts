/** The table of voice detectors, and what a trigger changes in their view of a clip. */
import { total } from "../base/collections.js";
import type { Compute } from "../graph/session.js";
import type { Detection, Detector, Span } from "./detector.js";
import { openSilero } from "./silero.js";
import { openWebRtc } from "./webrtc.js";

export const DETECTORS: Record<"silero" | "webrtc", { title: string; open(compute?: Compute): Promise<Detector> }> = {
  silero: { title: "Silero VAD", open: openSilero },
  webrtc: { title: "WebRTC VAD", open: openWebRtc },
};

export interface DetectionChange {
  /** Shares of the original's samples. */
  speechBefore: number;
  speechAfter: number;
  relabelled: number;
  hasOtherSegments: boolean;
  /** Whether the raw decision on the last window differs. The rules that make segments would smooth that away. */
  hasOtherLastWindow: boolean;
  /** Whether speech starts or stops at the join or after it, which is how padding would show. */
  hasEdgeInPadding: boolean;
}

const endsInSpeech = ({ trace }: Detection): boolean => trace[trace.length - 1] >= 0.5;

function overlap(first: readonly Span[], second: readonly Span[]): number {
  return total(
    first.flatMap((a) => second.map((b) => Math.max(0, Math.min(a.end, b.end) - Math.max(a.start, b.start)))),
  );
}

export function compareDetections(
  before: Detection,
  after: Detection,
  length: number,
  paddedLength: number,
): DetectionChange {
  const [speechBefore, speechAfter] = [before, after].map(
    ({ speech }) => overlap(speech, [{ start: 0, end: length }]) / length,
  );
  return {
    speechBefore,
    speechAfter,
    relabelled: Math.max(0, speechBefore + speechAfter - (2 * overlap(before.speech, after.speech)) / length),
    hasOtherSegments: before.speech.length !== after.speech.length,
    hasOtherLastWindow: endsInSpeech(before) !== endsInSpeech(after),
    hasEdgeInPadding: after.speech
      .flatMap(({ start, end }) => [start, end])
      .some((edge) => edge >= length && edge < paddedLength),
  };
}
