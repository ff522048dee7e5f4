/** Collects inspections, and applies each check to them. It knows nothing of any trigger, rate or target. */
import { groupBy } from "../base/collections.js";
import { checkDuplicates, checkSpeakerSizes } from "./check-counts.js";
import { checkPatterns, filesSharingPattern } from "./check-pattern.js";
import { checkTails } from "./check-tails.js";
import type { Finding } from "./finding.js";
import type { Edges, Inspected, Inspection, Labelled } from "./inspect.js";

export class Survey {
  /** For each file: its facts, or what is wrong with it. */
  readonly outcomes: (Inspected | string)[] = [];
  private readonly patterns = new Map<string, string[]>();
  /** Edges are held only until their speaker's last file is in. */
  private readonly open = new Map<string, { awaited: number; held: { file: Inspected; edges: Edges }[] }>();

  constructor(private readonly files: readonly Labelled[]) {
    for (const [speaker, own] of groupBy(files, ({ speaker }) => speaker))
      this.open.set(speaker, { awaited: own.length, held: [] });
  }

  receive(inspection: Inspection, index: number): void {
    const { id, speaker } = this.files[index];
    const own = this.open.get(speaker);
    if (!own) throw new Error(`${id} was inspected twice`);
    if ("damage" in inspection) {
      this.outcomes[index] = inspection.damage;
    } else {
      const file = { id, speaker, ...inspection.facts };
      this.outcomes[index] = file;
      own.held.push({ file, edges: inspection.edges });
    }
    if (--own.awaited > 0) return;
    this.patterns.set(speaker, filesSharingPattern(own.held.sort((a, b) => (a.file.id < b.file.id ? -1 : 1))));
    this.open.delete(speaker);
  }

  get readable(): Inspected[] {
    return this.outcomes.filter((outcome) => typeof outcome !== "string");
  }

  findings(): Finding[] {
    const bySpeaker = groupBy(this.readable, ({ speaker }) => speaker);
    return [
      ...checkTails(bySpeaker),
      ...checkPatterns(bySpeaker, this.patterns),
      ...checkSpeakerSizes(bySpeaker),
      ...checkDuplicates(this.readable),
    ];
  }
}
