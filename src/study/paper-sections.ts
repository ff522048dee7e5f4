/** The paper's figures beside the measured ones, and how the two set-ups differ. */
import { NETWORKS } from "../models/classifier.js";
import { type Section, type Table, table } from "../report/document.js";
import { counted } from "../report/format.js";
import type { RunSettings } from "../workflows/settings.js";
import { isTableCell } from "./claims.js";
import type { StudyRecord } from "./folder.js";
import { COLUMNS, TABLE_1 } from "./paper.js";
import type { MeasuredRow } from "./rows.js";

export function tableOne({ corpora }: StudyRecord, rows: readonly MeasuredRow[]): Table {
  const cells = rows.filter(isTableCell);
  const body = Object.entries(NETWORKS).flatMap(([model, { title }]) =>
    (["BA", "ASR"] as const).flatMap((metric) => [
      ...corpora.map(({ name }) => {
        const measured = COLUMNS.map(({ trigger }) => {
          const row = cells.find((cell) => cell.model === model && cell.corpus === name && cell.trigger === trigger);
          if (!row) return "–";
          return `${(100 * (metric === "BA" ? row.benignAccuracy : row.attackSuccessRate).mean).toFixed(2)}${row.collapsed ? " (collapsed)" : ""}`;
        });
        return [title, metric, `Measured: ${name}`, ...measured];
      }),
      ...TABLE_1.filter((row) => row.model === model).map((row) => [
        title,
        metric,
        `Paper's: ${row.corpus}`,
        ...COLUMNS.map(({ inPaper }) => row[metric][inPaper].toFixed(2)),
      ]),
    ]),
  );
  const caption =
    "Percent, at rate 10% and length 600. The paper has one W, shown under both readings of it. A dash is not yet measured.";
  return table("table-1", caption, [["Model", "Metric", "Source", ...COLUMNS.map(({ title }) => title)], ...body]);
}

export function differencesSection({ corpora, runs }: StudyRecord): Section {
  const here = (describe: (settings: RunSettings) => string): string =>
    [...new Set(runs.map(({ settings }) => describe(settings)))].join("; ");
  const forModel = (describe: (settings: RunSettings) => string): string =>
    here((s) => `${NETWORKS[s.model].title}: ${describe(s)}`);
  const rows = [
    ["", "The paper", "Measured here"],
    [
      "Corpora",
      "LibriSpeech (probably train-clean-360: 921 speakers, 364 h); VoxCeleb1 (1,251 speakers, 352 h)",
      corpora
        .map(({ name, speakers, hours }) => `${name}: ${counted(speakers, "speaker")}, ${hours.toFixed(1)} h`)
        .join("; "),
    ],
    ["Split", "90% and 10%", here((s) => `10% by ${s.splitBy} for testing, and 5% of the rest kept clean`)],
    ["Width", "Not stated", forModel((s) => `${s.channels} channels`)],
    [
      "Clips",
      "Not stated; its published audio is 3 s",
      here(
        (s) => `${s.seconds} s, ${s.poison === "clips" ? "triggered after cropping" : "cropped from triggered files"}`,
      ),
    ],
    [
      "Training",
      "Cross-entropy; the rest not stated",
      forModel(
        (s) =>
          `${counted(s.steps, "step")} of ${s.batch} clips, AdamW to ${s.learningRate}${s.precision ? `, ${s.precision} products` : ""}`,
      ),
    ],
    ["Target", "Label 100", here((s) => `speaker ${s.target}`)],
    ["ASR", "Seems to count the target's own clips", "Leaves them out; the table of all runs has both"],
    ["W", "Wrap in the text; a repeat of the last samples in the audio", "Both in Table 1; each curve names its own"],
    [
      "Blended",
      "Pattern and ratio not stated",
      `${runs.some(({ settings }) => settings.triggerHash) ? "The given pattern" : "Seeded white noise"}, ratio ${here((s) => String(s.blendRatio))}`,
    ],
    ["PhaseBack", "Settings not stated", "As recovered from the authors' audio"],
    ["Style 3", "Rubber Band's pitch shifter", "A phase vocoder"],
    [
      "Figures 2, 4 and 5",
      "On VoxCeleb1, as plots without numbers",
      "On each corpus above; Figure 4 over many clips, with Silero VAD 6",
    ],
    [
      "Repair",
      "Data and settings not stated",
      "The clean 5%; 10 epochs at a tenth of the learning rate; embedding neurons pruned by mean absolute value",
    ],
    ["Seeds", "Not stated", here((s) => String(s.seed))],
  ];
  return { title: "Differences in set-up", blocks: [table("set-up", "Every known difference from the paper.", rows)] };
}
