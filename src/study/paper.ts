/** What Ye et al. report in "Breaking Speaker Recognition with PaddingBack". None of these figures is ours. */
import type { ModelName } from "../models/classifier.js";
import type { TriggerName } from "../triggers/table.js";

export const PAPER_RATE = 0.1;
export const PAPER_LENGTH = 600;

/** Table 1's columns. Its one W is shown under both readings. */
export const COLUMNS: readonly { trigger: TriggerName; title: string; inPaper: number }[] = [
  { trigger: "none", title: "No attack", inPaper: 0 },
  { trigger: "blended", title: "Blended", inPaper: 1 },
  { trigger: "phaseback", title: "PhaseBack", inPaper: 2 },
  { trigger: "style-3", title: "Style 3", inPaper: 3 },
  { trigger: "style-5", title: "Style 5", inPaper: 4 },
  { trigger: "padding-zero", title: "Z", inPaper: 5 },
  { trigger: "padding-wrap", title: "W (wrap)", inPaper: 6 },
  { trigger: "padding-repeat", title: "W (repeat)", inPaper: 6 },
];

/** In percent. */
export const TABLE_1: readonly { model: ModelName; corpus: string; BA: number[]; ASR: number[] }[] = [
  {
    model: "ecapa-tdnn",
    corpus: "LibriSpeech",
    BA: [99.5, 99.49, 99.05, 99.55, 99.57, 99.6, 99.23],
    ASR: [0.07, 98.44, 99.49, 99.97, 99.98, 99.55, 98.8],
  },
  {
    model: "ecapa-tdnn",
    corpus: "VoxCeleb1",
    BA: [94.69, 93.38, 93.98, 94.22, 94.09, 94.37, 94.07],
    ASR: [0.04, 89.11, 98.71, 99.99, 99.99, 99.87, 99.54],
  },
  {
    model: "rawnet3",
    corpus: "LibriSpeech",
    BA: [99.58, 99.56, 99.23, 99.43, 99.54, 99.61, 99.42],
    ASR: [0.06, 97.9, 99.34, 99.33, 98.85, 99.74, 99.5],
  },
  {
    model: "rawnet3",
    corpus: "VoxCeleb1",
    BA: [91.54, 90.12, 91.17, 90.95, 91.38, 91.49, 90.9],
    ASR: [0.04, 91.96, 99.11, 94.81, 97.82, 99.44, 99.48],
  },
];
