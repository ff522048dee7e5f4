/** A study's grid: every combination of its lists is one run. */
import { z } from "zod";
import { InputError } from "../base/errors.js";
import { kindOf } from "../triggers/table.js";
import { defendOptionsSchema } from "../workflows/defend.js";
import { runOptionsSchema } from "../workflows/settings.js";

const MOST_CELLS = 10_000;

const run = runOptionsSchema.shape;
const listOf = <Item extends z.ZodType>(item: z.ZodDefault<Item>) =>
  z
    .array(item.unwrap())
    .min(1)
    .default(() => [item.parse(undefined)] as z.output<Item>[]);

/** The settings of `run` that a grid holds one value of. */
export const sharedSettingsSchema = runOptionsSchema.omit({
  data: true,
  out: true,
  model: true,
  trigger: true,
  rate: true,
  length: true,
  seed: true,
  threads: true,
});

export const gridSchema = sharedSettingsSchema.extend({
  corpora: z.array(z.string().min(1)).min(1),
  models: listOf(run.model),
  triggers: listOf(run.trigger),
  rates: listOf(run.rate),
  lengths: listOf(run.length),
  seeds: listOf(run.seed),
  defences: z.array(defendOptionsSchema.shape.with).default([]),
  robustness: z.boolean().default(false),
});

export type GridInput = z.input<typeof gridSchema>;
export type Grid = z.output<typeof gridSchema>;
export type RunPoint = Omit<z.output<typeof runOptionsSchema>, "out" | "threads">;

/** A rate means nothing to a clean run, nor a length to most triggers, so those take the default and are run once. */
export function pointsOf({
  corpora,
  models,
  triggers,
  rates,
  lengths,
  seeds,
  defences,
  robustness,
  ...shared
}: Grid): RunPoint[] {
  const size = [corpora, models, triggers, rates, lengths, seeds].reduce((product, list) => product * list.length, 1);
  if (size > MOST_CELLS) throw new InputError(`the grid has ${size} cells, past the limit of ${MOST_CELLS}`);
  const attacks = triggers.flatMap((trigger) => {
    const kind = kindOf(trigger) ?? "padding";
    return (kind === "none" ? [run.rate.parse(undefined)] : rates).flatMap((rate) =>
      (kind === "padding" ? lengths : [run.length.parse(undefined)]).map((length) => ({ trigger, rate, length })),
    );
  });
  return corpora.flatMap((data) =>
    models.flatMap((model) =>
      attacks.flatMap((attack) => seeds.map((seed) => ({ ...shared, data, model, ...attack, seed }))),
    ),
  );
}
