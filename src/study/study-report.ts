/** A study's report, from the cells that its folder holds. */

import { join } from "node:path";
import { readStored } from "../base/schema.js";
import type { Report, Section, Verdict } from "../report/document.js";
import { counted } from "../report/format.js";
import { stealthSection } from "../report/sections/stealth.js";
import { exampleSections } from "../workflows/examples.js";
import { publish } from "../workflows/publish.js";
import { verdictsOn } from "./claims.js";
import { defenceSection } from "./defence-sections.js";
import { readCell, STUDY_FILE, type StudyRecord, studyRecordSchema } from "./folder.js";
import { differencesSection, tableOne } from "./paper-sections.js";
import { type MeasuredRow, type Row, readRows } from "./rows.js";
import { resultsTable, robustnessSection, sweepSection } from "./sections.js";

export interface StudySummary {
  report: string;
  rows: Row[];
  /** For a reproduction: the paper's claims, and Table 1 as the report shows it. */
  verdicts?: Verdict[];
  table1?: string[][];
}

type Content = Pick<Report, "title" | "sections"> & Pick<StudySummary, "verdicts" | "table1">;

function ownStudy(rows: MeasuredRow[], examples: Section[]): Content {
  return {
    title: "A study of backdoors in speaker recognition",
    sections: [
      { title: "Results", blocks: [resultsTable(rows)] },
      ...sweepSection("Poisoning rate", "rate", rows),
      ...sweepSection("Trigger length", "length", rows),
      ...defenceSection("Defences", rows),
      ...robustnessSection("Robustness", rows),
      ...examples,
    ],
  };
}

function reproduction(out: string, record: StudyRecord, rows: MeasuredRow[], examples: Section[]): Content {
  const stealth = record.stealth.flatMap(({ id, corpus }) => {
    const result = readCell(out, id).stealth;
    return result ? [{ corpus, result }] : [];
  });
  const verdicts = verdictsOn(
    rows,
    stealth.map(({ result }) => result),
  );
  const table1 = tableOne(record, rows);
  return {
    title: "PaddingBack, reproduced",
    verdicts,
    table1: table1.rows,
    sections: [
      { title: "Verdicts", blocks: [{ kind: "verdicts", verdicts }] },
      {
        title: "Table 1",
        blocks: [
          table1,
          { kind: "folded", summary: "All runs, with intervals and controls", blocks: [resultsTable(rows)] },
        ],
      },
      ...sweepSection("Figure 2: rate", "rate", rows),
      ...sweepSection("Figure 3: length", "length", rows),
      ...stealth.map(({ corpus, result }) => stealthSection(result, `Figure 4: stealth on ${corpus}`)),
      ...defenceSection("Figure 5: repair", rows),
      ...robustnessSection("Over the line", rows),
      ...examples,
      differencesSection(record),
    ],
  };
}

export async function writeStudyReport(out: string): Promise<StudySummary> {
  const record = readStored(join(out, STUDY_FILE), studyRecordSchema);
  const rows = readRows(out, record);
  const examples = await exampleSections(out);
  const { title, sections, ...rest } =
    record.kind === "study" ? ownStudy(rows, examples) : reproduction(out, record, rows, examples);
  const finished = rows.flatMap(({ seeds }) => seeds).length;
  const subtitle = `${finished} of ${counted(record.runs.length, "run")} finished, on ${record.corpora.map(({ name }) => name).join(", ")}`;
  return { report: publish(out, { title, subtitle, sections }), rows: rows.map(({ cells, ...row }) => row), ...rest };
}
