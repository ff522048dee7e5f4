/** A study's finished runs, with those that differ only in their seed taken together. */
import { average, groupBy, total } from "../base/collections.js";
import type { Rate } from "../training/rates.js";
import type { RunResults } from "../workflows/run-folder.js";
import type { RunSettings } from "../workflows/settings.js";
import { type CellResult, controlKey, readCell, type StudyRecord } from "./folder.js";
import { recipeOf } from "./plan.js";

/** The 97.5th percentile of Student's t for 1 to 10 degrees of freedom. */
const STUDENT = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

export interface Mean {
  mean: number;
  /** 95%: across seeds where there are several, else across utterances. */
  interval: [number, number];
}

export interface Row extends Pick<RunSettings, "model" | "trigger" | "rate" | "length"> {
  corpus: string;
  seeds: number[];
  benignAccuracy: Mean;
  attackSuccessRate: Mean;
  attackWithTarget: Mean;
  /** The trigger's ASR on the clean model, where the study has one. */
  control?: Mean;
  /** Whether any seed's model collapsed, which makes the ASR meaningless. */
  collapsed: boolean;
}

/** A row with the stored cells behind it. */
export type MeasuredRow = Row & { cells: CellResult[] };

export function meanOf(rates: readonly Pick<Rate, "value" | "interval">[]): Mean {
  const mean = average(rates.map(({ value }) => value));
  const freedom = rates.length - 1;
  if (freedom === 0) return { mean, interval: rates[0].interval };
  // Past the table, the first two terms of the expansion about the normal are within 0.002.
  const student = STUDENT[freedom - 1] ?? 1.96 + 2.372 / freedom + 2.823 / freedom ** 2;
  const half = student * Math.sqrt(total(rates.map(({ value }) => (value - mean) ** 2)) / freedom / rates.length);
  return { mean, interval: [Math.max(0, mean - half), Math.min(1, mean + half)] };
}

export function readRows(out: string, { runs }: StudyRecord): MeasuredRow[] {
  const finished = runs.flatMap((run) => {
    const cell = readCell(out, run.id);
    return cell.run ? [{ ...run, cell, results: cell.run }] : [];
  });
  const clean = new Map(
    finished.filter(({ settings }) => settings.trigger === "none").map((run) => [recipeOf(run), run.cell]),
  );
  const groups = groupBy(finished, ({ corpus, settings }) =>
    JSON.stringify([corpus, settings.model, settings.rate, controlKey(settings)]),
  );
  return [...groups.values()].map((group) => {
    const {
      corpus,
      settings: { model, trigger, rate, length },
    } = group[0];
    const over = (key: keyof RunResults["rates"]): Mean => meanOf(group.map(({ results }) => results.rates[key]));
    const controls = group.flatMap((run) => clean.get(recipeOf(run))?.controls[controlKey(run.settings)] ?? []);
    return {
      corpus,
      model,
      trigger,
      rate,
      length,
      seeds: group.map(({ settings }) => settings.seed),
      benignAccuracy: over("benign"),
      attackSuccessRate: over("attack"),
      attackWithTarget: over("attackWithTarget"),
      control: controls.length > 0 ? meanOf(controls) : undefined,
      collapsed: group.some(({ results }) => results.verdict === "collapsed"),
      cells: group.map(({ cell }) => cell),
    };
  });
}
