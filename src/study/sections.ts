/** The parts of a report that any study has. */

import { groupBy } from "../base/collections.js";
import { NETWORKS } from "../models/classifier.js";
import { rateChart } from "../report/charts.js";
import { type Figure, type Section, type Table, table } from "../report/document.js";
import { percent } from "../report/format.js";
import { robustnessTables } from "../report/sections/robustness.js";
import { kindOf } from "../triggers/table.js";
import type { Mean, MeasuredRow, Row } from "./rows.js";

const lengthText = ({ trigger, length }: Row): string =>
  (kindOf(trigger) ?? "padding") === "padding" ? [length].flat().join("-") : "–";
const rateText = ({ trigger, rate }: Row): string =>
  trigger === "none" ? "–" : `${Number((100 * rate).toPrecision(6))}%`;
const bounds = ({ interval }: Mean): string => interval.map((share) => (100 * share).toFixed(1)).join(" to ");

/** The model and trigger, and whatever else tells `row` from the others. */
export function nameAmong(rows: readonly Row[], row: Row): string {
  const varying = [({ corpus }: Row) => corpus, rateText, lengthText].filter(
    (of) => new Set(rows.map(of).filter((word) => word !== "–")).size > 1,
  );
  return [NETWORKS[row.model].title, row.trigger, ...varying.map((of) => of(row))]
    .filter((word) => word !== "–")
    .join(", ");
}

export function resultsTable(rows: readonly Row[]): Table {
  const caption =
    "Means over seeds. Intervals are 95%: across seeds where there are several, else across utterances. The control is the trigger's ASR on the clean model.";
  return table("results", caption, [
    [
      "Corpus",
      "Model",
      "Trigger",
      "Rate",
      "Length",
      "Seeds",
      "BA",
      "BA interval",
      "ASR",
      "ASR interval",
      "ASR with target",
      "Control",
    ],
    ...rows.map((row) => [
      row.corpus,
      NETWORKS[row.model].title,
      row.collapsed ? `${row.trigger} (collapsed)` : row.trigger,
      rateText(row),
      lengthText(row),
      String(row.seeds.length),
      percent(row.benignAccuracy.mean),
      bounds(row.benignAccuracy),
      percent(row.attackSuccessRate.mean),
      bounds(row.attackSuccessRate),
      percent(row.attackWithTarget.mean),
      row.control ? percent(row.control.mean) : "–",
    ]),
  ]);
}

/** The groups of rows that differ only in `axis`, each in rising order. */
export function sweepsOver<R extends Row>(axis: "rate" | "length", rows: readonly R[]): R[][] {
  const other = axis === "rate" ? "length" : "rate";
  const numeric = rows.filter((row) => typeof row[axis] === "number");
  const groups = groupBy(numeric, (row) => JSON.stringify([row.corpus, row.model, row.trigger, row[other]]));
  return [...groups.values()]
    .filter((group) => group.length > 1)
    .map((group) => group.toSorted((a, b) => Number(a[axis]) - Number(b[axis])));
}

export function sweepSection(title: string, axis: "rate" | "length", rows: readonly Row[]): Section[] {
  const [label, scale] = axis === "rate" ? ["Poisoned, %", 100] : ["Padding, samples", 1];
  const panels = groupBy(sweepsOver(axis, rows), ([first]) => `${NETWORKS[first.model].title} on ${first.corpus}`);
  const figures = [...panels].flatMap(([panel, sweeps]) =>
    (["ASR", "BA"] as const).map((metric): Figure => {
      const series = sweeps.map((sweep) => ({
        name: nameAmong(
          sweeps.map(([first]) => ({ ...first, [axis]: 0 })),
          { ...sweep[0], [axis]: 0 },
        ).replace(/^[^,]*, /, ""),
        points: sweep.map((row) => {
          const { mean, interval } = metric === "ASR" ? row.attackSuccessRate : row.benignAccuracy;
          return { x: scale * Number(row[axis]), y: mean, interval };
        }),
      }));
      return {
        name: `${axis}-${metric}-${panel}`,
        caption: `${panel}: ${metric}`,
        svg: rateChart(series, label, metric),
      };
    }),
  );
  return figures.length > 0 ? [{ title, blocks: [{ kind: "figures", figures }] }] : [];
}

export function robustnessSection(title: string, rows: readonly MeasuredRow[]): Section[] {
  const measured = rows.filter(({ cells }) => cells.some(({ robustness }) => robustness));
  const blocks = measured.flatMap((row) =>
    row.cells.flatMap(({ robustness }, index) => {
      const summary = `${nameAmong(measured, row)}${row.seeds.length > 1 ? `, seed ${row.seeds[index]}` : ""}`;
      return robustness ? [{ kind: "folded" as const, summary, blocks: robustnessTables(robustness, summary) }] : [];
    }),
  );
  return blocks.length > 0 ? [{ title, blocks: [...blocks[0].blocks, ...blocks.slice(1)] }] : [];
}
