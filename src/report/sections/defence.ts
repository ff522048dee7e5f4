import type { DefenceResult } from "../../defences/defence.js";
import { type Table, table } from "../document.js";
import { counted, percent, points } from "../format.js";

export function defenceTable({ defence, unit, stages, cleanClips }: DefenceResult, name: string): Table {
  return table(
    `defence-${name}`,
    `${defence}, with ${counted(cleanClips, "clean clip")}. DACC and DASR are the points of BA and ASR lost.`,
    [
      [unit, "BA", "ASR", "DACC", "DASR"],
      ...stages.map((stage) => [
        String(stage.amount),
        percent(stage.benignAccuracy),
        percent(stage.attackSuccessRate),
        points(stage.dacc),
        points(stage.dasr),
      ]),
    ],
  );
}
