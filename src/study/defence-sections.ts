/** A study's defences, in its report. */
import { average, groupBy } from "../base/collections.js";
import type { DefenceResult } from "../defences/defence.js";
import { type Block, type Section, type Table, table } from "../report/document.js";
import { defenceTables } from "../report/sections/defence.js";
import type { Evaluation } from "../training/evaluate.js";
import { defenceFigure } from "../workflows/run-report.js";
import type { MeasuredRow } from "./rows.js";
import { nameAmong } from "./sections.js";

/** Each defence of a row, with its stages averaged over the seeds that have it. */
export function defencesOf({ cells }: MeasuredRow): DefenceResult[] {
  const byKey = groupBy(
    cells.flatMap(({ defences }) => Object.entries(defences)),
    ([key]) => key,
  );
  return [...byKey.values()].map((entries) => {
    const byAmount = groupBy(
      entries.flatMap(([, { stages }]) => stages),
      ({ amount }) => amount,
    );
    const stages = [...byAmount].map(([amount, seeds]) => {
      const mean = (key: Exclude<keyof (typeof seeds)[number], "rejected">): number =>
        average(seeds.map((stage) => stage[key]));
      const refused = (key: "clean" | "triggered"): number =>
        average(seeds.map(({ rejected }) => rejected?.[key] ?? 0));
      return {
        amount,
        benignAccuracy: mean("benignAccuracy"),
        attackSuccessRate: mean("attackSuccessRate"),
        dacc: mean("dacc"),
        dasr: mean("dasr"),
        rejected: seeds[0].rejected && { clean: refused("clean"), triggered: refused("triggered") },
      };
    });
    return { ...entries[0][1], stages };
  });
}

/** A row for each defence and a column for each attack. */
function defenceMatrix(rows: readonly MeasuredRow[]): Table[] {
  const defended = rows.filter((row) => defencesOf(row).length > 0);
  const resultsOf = ({ cells }: MeasuredRow): DefenceResult[] =>
    cells.flatMap(({ defences }) => Object.values(defences));
  const names = [...new Set(defended.flatMap(resultsOf).map(({ defence }) => defence))];
  const figures = (seeds: Evaluation[]): string =>
    seeds.length === 0
      ? "–"
      : (["benignAccuracy", "attackSuccessRate"] as const)
          .map((key) => (100 * average(seeds.map((one) => one[key]))).toFixed(1))
          .join(" / ");
  const afterOf = (row: MeasuredRow, name: string): Evaluation[] =>
    resultsOf(row).flatMap(({ defence, after }) => (defence === name ? after : []));
  const matrix = table("defences", "BA / ASR after each defence, in percent, averaged over seeds.", [
    ["Defence", ...defended.map((row) => nameAmong(defended, row))],
    ["None", ...defended.map(({ cells }) => figures(cells.flatMap(({ run }) => run ?? [])))],
    ...names.map((name) => [name, ...defended.map((row) => figures(afterOf(row, name)))]),
  ]);
  return names.length > 0 ? [matrix] : [];
}

export function defenceSection(title: string, rows: readonly MeasuredRow[]): Section[] {
  const defended = rows.filter((row) => defencesOf(row).length > 0);
  const results = defended.flatMap((row) =>
    defencesOf(row).map((result) => ({ result, name: `${result.defence}: ${nameAmong(defended, row)}` })),
  );
  if (results.length === 0) return [];
  const tables = results.map(
    ({ result, name }): Block => ({ kind: "folded", summary: name, blocks: defenceTables(result, name) }),
  );
  return [
    {
      title,
      blocks: [
        ...defenceMatrix(rows),
        { kind: "figures", figures: results.flatMap(({ result, name }) => defenceFigure(result, name) ?? []) },
        ...tables,
      ],
    },
  ];
}
