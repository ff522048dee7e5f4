import type { DefenceResult } from "../../defences/defence.js";
import { type Table, table } from "../document.js";
import { counted, percent, points } from "../format.js";

function stagesTable({ defence, unit, stages, cleanClips }: DefenceResult, name: string): Table {
  const rejects = stages.some(({ rejected }) => rejected);
  return table(
    `defence-${name}`,
    `${defence}, with ${counted(cleanClips, "clean clip")}. DACC and DASR are the points of BA and ASR lost.`,
    [
      [unit, "BA", "ASR", "DACC", "DASR", ...(rejects ? ["Clean rejected", "Triggered rejected"] : [])],
      ...stages.map((stage) => [
        String(stage.amount),
        percent(stage.benignAccuracy),
        percent(stage.attackSuccessRate),
        points(stage.dacc),
        points(stage.dasr),
        ...(rejects ? [stage.rejected?.clean, stage.rejected?.triggered].map((share) => percent(share ?? 0)) : []),
      ]),
    ],
  );
}

function filterTable(filter: NonNullable<DefenceResult["filter"]>, name: string): Table {
  const row = (label: string, { clips, dropped }: (typeof filter)["clean"]): string[] => [
    label,
    clips.toLocaleString("en"),
    dropped.toLocaleString("en"),
    clips > 0 ? percent(dropped / clips) : "–",
  ];
  return table(`filter-${name}`, "What the filter dropped. Each clean clip is a false alarm.", [
    ["Training clips", "All", "Dropped", "Share"],
    row("Poisoned", filter.poisoned),
    row("Clean", filter.clean),
  ]);
}

function variantsTable(variants: NonNullable<DefenceResult["variants"]>, name: string): Table {
  return table(`variants-${name}`, "Other paddings. Those that work half the time are tried after the defence too.", [
    ["Samples", "Dither", "ASR before", "ASR after"],
    ...variants.map(({ length, dither, before, after }) => [
      String(length),
      dither ? "yes" : "no",
      percent(before),
      after === undefined ? "–" : percent(after),
    ]),
  ]);
}

export function defenceTables(result: DefenceResult, name: string): Table[] {
  const { filter, variants } = result;
  return [
    stagesTable(result, name),
    ...(filter ? [filterTable(filter, name)] : []),
    ...(variants ? [variantsTable(variants, name)] : []),
  ];
}
