/** Every defence by name. */

import { keysOf } from "../base/collections.js";
import type { Defence, DefenceSettings } from "./defence.js";
import { fineTune } from "./fine-tune.js";
import { prune } from "./prune.js";
import { stripPadding } from "./strip-padding.js";
import { unlearn } from "./unlearn.js";

export interface DefenceEntry {
  defend: Defence;
  /** What a stage's amount counts. */
  unit: string;
  /** The settings that it reads. */
  uses: (keyof DefenceSettings)[];
}

export const DEFENCES = {
  "fine-tune": { defend: fineTune, unit: "Epoch", uses: ["epochs", "learningRate"] },
  prune: { defend: prune, unit: "Share pruned", uses: ["ratio"] },
  "strip-padding": { defend: stripPadding, unit: "Applied", uses: [] },
  unlearn: { defend: unlearn, unit: "Epoch", uses: ["epochs", "learningRate"] },
} satisfies Record<string, DefenceEntry>;

export const DEFENCE_NAMES = keysOf(DEFENCES);
