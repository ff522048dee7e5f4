import { DETECTORS } from "../../stealth/detectors.js";
import type { Spread, StealthResult } from "../../stealth/summary.js";
import { type Section, table } from "../document.js";
import { counted, percent } from "../format.js";

const median = (spread: Spread, digits: number): string => spread?.median.toFixed(digits) ?? "–";

export function stealthSection({ clips, seconds, triggers }: StealthResult, title = "Stealth"): Section {
  const over = `${counted(clips, "clip")} of ${seconds} s`;
  const signal = table(
    "stealth-signal",
    `Signal measures: medians over ${over}. The jump ratio compares the step at the join with the usual step just before it.`,
    [
      ["Trigger", "SNR, dB", "LSD, dB", "STOI", "Added, ms", "Jump", "Jump ratio"],
      ...triggers.map((row) => [
        row.trigger,
        median(row.snrDb, 1),
        median(row.logSpectralDistanceDb, 1),
        median(row.stoi, 3),
        median(row.addedMs, 1),
        median(row.jump, 4),
        median(row.jumpRatio, 1),
      ]),
    ],
  );
  const detectors = Object.entries(DETECTORS).map(([name, detector]) =>
    table(
      `stealth-${name}`,
      `${detector.title}: speech and relabelled samples as shares of the audio; the last three as shares of the clips.`,
      [
        [
          "Trigger",
          "Speech before",
          "Speech after",
          "Relabelled",
          "Other segments",
          "Last window flips",
          "Edge in padding",
        ],
        ...triggers.map(({ trigger, detectors: { [name]: seen } }) => [
          trigger,
          ...[
            seen.speechBefore,
            seen.speechAfter,
            seen.relabelled,
            seen.otherSegments,
            seen.lastWindowFlips,
            seen.edgeInPadding,
          ].map((share) => (share === undefined ? "–" : percent(share, 1))),
        ]),
      ],
    ),
  );
  return { title, blocks: [signal, ...detectors] };
}
