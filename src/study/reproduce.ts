/** The paper's Table 1 and Figures 2 to 5 as built-in grids. */
import { z } from "zod";
import { keysOf } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { parseWith } from "../base/schema.js";
import { NETWORKS } from "../models/classifier.js";
import { PADDING_NAMES } from "../triggers/table.js";
import { pathSchema } from "../workflows/settings.js";
import { conduct, executionSchema, type Study } from "./conduct.js";
import { type Grid, type GridInput, gridSchema, sharedSettingsSchema } from "./grid.js";
import { COLUMNS } from "./paper.js";
import { type Cell, cellId, Planner, type StealthCell } from "./plan.js";

export const PARTS = ["table1", "rates", "lengths", "vad", "repair", "line"] as const;
type Part = (typeof PARTS)[number];

const ABLATIONS = {
  3: { rates: [0.02, 0.06, 0.1], lengths: [400, 600, 800] },
  5: { rates: [0.02, 0.04, 0.06, 0.08, 0.1], lengths: [400, 500, 600, 700, 800] },
};

export const reproduceOptionsSchema = z.strictObject({
  part: z.enum(PARTS).optional(),
  data: z.array(pathSchema).min(1).describe("one corpus or more"),
  ...executionSchema.shape,
  model: z
    .array(z.enum(keysOf(NETWORKS)))
    .min(1)
    .optional()
    .describe("run only these models now; the report covers both"),
  seeds: z.array(z.int().min(0)).min(1).default([1]).describe("several give a mean and an interval"),
  points: z.literal([3, 5]).default(3).describe("points in each ablation, 3 or 5"),
  bothReadings: z.boolean().default(false).describe("run Figures 2 and 3 with padding-repeat as well as padding-wrap"),
  ...sharedSettingsSchema.shape,
});

export type ReproduceOptions = z.input<typeof reproduceOptionsSchema>;

function gridsOf(part: Part, points: 3 | 5, bothReadings: boolean): Partial<GridInput>[] {
  const ablated = PADDING_NAMES.filter((name) => bothReadings || name !== "padding-repeat");
  const { rates, lengths } = ABLATIONS[points];
  const paddingsFirst = [...PADDING_NAMES, ...COLUMNS.map(({ trigger }) => trigger)];
  const grids: Record<Part, Partial<GridInput>[]> = {
    table1: [{ triggers: [...new Set(paddingsFirst)] }],
    rates: [{ triggers: ablated, rates }],
    lengths: [{ triggers: ablated, lengths, models: ["ecapa-tdnn"] }],
    vad: [],
    repair: [{ triggers: ["padding-zero"], defences: ["fine-tune", "prune"] }],
    line: [{ triggers: PADDING_NAMES, robustness: true }],
  };
  return grids[part];
}

/** Runs one part or all. The folder and its report always cover the whole paper, so parts share their runs. */
export async function reproduce(given: ReproduceOptions, hooks: Hooks = {}): Promise<Study> {
  const options = parseWith(reproduceOptionsSchema, given);
  const { part, data, model: chosenModels, seeds, points, bothReadings } = options;
  const shared = z.object(sharedSettingsSchema.shape).parse(options);
  const planner = new Planner(hooks);
  const stealthCells: StealthCell[] = [];
  for (const source of new Set(data)) {
    const { name, summary } = await planner.open(source, shared.skipDamaged);
    const trigger = COLUMNS.slice(1).map((column) => column.trigger);
    const settings = { trigger, blendRatio: shared.blendRatio, pattern: shared.pattern, seed: seeds[0] };
    const id = cellId(["stealth"], [summary.fingerprint, settings]);
    stealthCells.push({
      kind: "stealth",
      id,
      corpus: name,
      options: { ...settings, data: source, skipDamaged: shared.skipDamaged },
    });
  }
  const cellsOf = async (parts: readonly Part[]): Promise<Cell[]> => {
    const base = { ...shared, corpora: data, models: keysOf(NETWORKS), seeds };
    const grids = parts
      .flatMap((name) => gridsOf(name, points, bothReadings))
      .map((grid): Grid => parseWith(gridSchema, { ...base, ...grid }));
    return [...(await planner.plan(grids)), ...(parts.includes("vad") ? stealthCells : [])];
  };

  const cells = await cellsOf(PARTS);
  const isChosen = (cell: Cell): boolean =>
    cell.kind === "stealth" || (chosenModels?.includes(cell.settings.model) ?? true);
  const wanted = (part ? await cellsOf([part]) : cells).filter(isChosen);
  if (wanted.length === 0)
    throw new InputError(planner.failures[0]?.reason ?? `${part} has no cell for ${chosenModels?.join(" or ")}`);
  return conduct({ kind: "reproduction", planner, cells, wanted }, options, hooks);
}
