import type { Robustness } from "../../training/robustness.js";
import { type Table, table } from "../document.js";
import { rateRow } from "../evaluation-text.js";
import { counted, percent } from "../format.js";

export function robustnessTables({ lines, handling }: Robustness, subject = ""): Table[] {
  const [prefix, suffix] = subject ? [`${subject}. `, `-${subject}`] : ["", ""];
  return [
    table(`line${suffix}`, `${prefix}Over the line, on ${counted(lines[0].benign.clips, "test clip")}.`, [
      ["Line", "BA", "ASR", "Clean clips given the target"],
      ...lines.map(({ title, benign, attack, untriggered }) => [
        title,
        ...[benign, attack, untriggered].map(({ value }) => percent(value, 1)),
      ]),
    ]),
    table(`handling${suffix}`, `${prefix}How often other speakers are given the target after everyday handling.`, [
      ["Audio", "Given the target", "95% interval", "Count"],
      ...handling.map(({ title, toTarget }) => rateRow(title, toTarget)),
    ]),
  ];
}
