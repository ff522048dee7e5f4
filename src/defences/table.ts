/** Every defence by name. */

import { keysOf } from "../base/collections.js";
import { activationClustering } from "./activation-clustering.js";
import { clp } from "./clp.js";
import { perfectFilter, randomFilter } from "./control-filters.js";
import type { Defence, DefenceSettings } from "./defence.js";
import { finePrune } from "./fine-prune.js";
import { fineTune } from "./fine-tune.js";
import { padAugment } from "./pad-augment.js";
import { prune } from "./prune.js";
import { scanFilter } from "./scan-filter.js";
import { spectral } from "./spectral.js";
import { strip } from "./strip.js";
import { stripPadding } from "./strip-padding.js";
import { unlearn } from "./unlearn.js";

export type DefenceEntry = ({ defend: Defence } | { givenAnswerKey(poisoned: number[]): Defence }) & {
  /** What a stage's amount counts. */
  unit: string;
  /** The settings that it reads. */
  uses: (keyof DefenceSettings)[];
  /** Whether it trains a model from the start, which takes as long as the run did. */
  retrains?: boolean;
};

const FILTER = { unit: "Clips dropped", retrains: true };

export const DEFENCES = {
  "strip-padding": { defend: stripPadding, unit: "Applied", uses: [] },
  unlearn: { defend: unlearn, unit: "Epoch", uses: ["epochs", "learningRate"] },
  "pad-augment": { defend: padAugment, unit: "Applied", uses: [], retrains: true },
  "scan-filter": { defend: scanFilter, uses: [], ...FILTER },
  "fine-tune": { defend: fineTune, unit: "Epoch", uses: ["epochs", "learningRate"] },
  prune: { defend: prune, unit: "Share pruned", uses: ["ratio"] },
  "fine-prune": { defend: finePrune, unit: "Share pruned", uses: ["epochs", "learningRate"] },
  clp: { defend: clp, unit: "Threshold", uses: [] },
  strip: { defend: strip, unit: "False alarms allowed", uses: ["overlays"] },
  spectral: { defend: spectral, uses: ["drop"], ...FILTER },
  "activation-clustering": { defend: activationClustering, uses: [], ...FILTER },
  "random-filter": { defend: randomFilter, uses: ["drop"], ...FILTER },
  "perfect-filter": { givenAnswerKey: perfectFilter, uses: [], ...FILTER },
} satisfies Record<string, DefenceEntry>;

export const DEFENCE_NAMES = keysOf(DEFENCES);
