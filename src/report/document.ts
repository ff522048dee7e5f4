/** A report as plain data. HTML, CSV, LaTeX, SVG and the terminal are all written from it. */

export interface Table {
  kind: "table";
  /** Names its exported files. */
  name: string;
  caption: string;
  /** The first row is the header. */
  rows: string[][];
}

export interface Figure {
  name: string;
  caption: string;
  svg: string;
}

export type Status = "holds" | "partly" | "fails" | "not measured";

export interface Verdict {
  claim: string;
  status: Status;
  evidence: string;
}

/** The same clips, clean and with each trigger. */
export interface Examples {
  clean: Float32Array[];
  triggered: { trigger: string; clips: Float32Array[] }[];
}

export type Block =
  | Table
  | { kind: "text"; text: string }
  | { kind: "headline"; figures: { label: string; value: string }[] }
  | { kind: "verdicts"; verdicts: Verdict[] }
  | { kind: "figures"; figures: Figure[] }
  | { kind: "listening"; examples: Examples }
  | { kind: "player"; label: string; samples: Float32Array }
  /** Shut until the reader opens it. */
  | { kind: "folded"; summary: string; blocks: Block[] };

export interface Section {
  title: string;
  blocks: Block[];
}

export interface Report {
  title: string;
  subtitle?: string;
  sections: Section[];
}

export const text = (content: string): Block => ({ kind: "text", text: content });

export const table = (name: string, caption: string, rows: string[][]): Table => ({
  kind: "table",
  name,
  caption,
  rows,
});

export function unfolded(blocks: readonly Block[]): Block[] {
  return blocks.flatMap((block) => (block.kind === "folded" ? unfolded(block.blocks) : [block]));
}

/** Whether every cell of a column below its header is a number, a range, a count or empty. */
export function isNumericColumn(rows: readonly (readonly string[])[], column: number): boolean {
  return rows.slice(1).every((row) => /^([-+–\d.,% ]|\b(to|of)\b)*$/.test(row[column]));
}
