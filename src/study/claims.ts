/** The paper's claims, each held against the measurements by a stated rule. */

import { average } from "../base/collections.js";
import type { Verdict } from "../report/document.js";
import { percent, points } from "../report/format.js";
import { DETECTORS } from "../stealth/detectors.js";
import type { StealthResult } from "../stealth/summary.js";
import { PADDING_NAMES } from "../triggers/table.js";
import { defencesOf } from "./defence-sections.js";
import { PAPER_LENGTH, PAPER_RATE } from "./paper.js";
import type { MeasuredRow } from "./rows.js";
import { nameAmong, sweepsOver } from "./sections.js";

const WORKS = 0.9;
const CODECS = ["mp3", "opus", "telephone"];

/** One comparison. The least margin is the one quoted. */
interface Check {
  subject: string;
  figure: string;
  margin: number;
}

function judge(claim: string, rule: string, checks: readonly Check[]): Verdict {
  if (checks.length === 0) return { claim, status: "not measured", evidence: `Rule: ${rule}.` };
  const met = checks.filter(({ margin }) => margin >= 0).length;
  const worst = checks.reduce((a, b) => (b.margin < a.margin ? b : a));
  const status = met === checks.length ? "holds" : met === 0 ? "fails" : "partly";
  return {
    claim,
    status,
    evidence: `Rule: ${rule}. Met in ${met} of ${checks.length}; furthest: ${worst.figure} (${worst.subject}).`,
  };
}

export const isTableCell = ({ rate, length }: MeasuredRow): boolean => rate === PAPER_RATE && length === PAPER_LENGTH;

/** A collapsed model's ASR shows no backdoor. */
const asrOf = (row: MeasuredRow): number => (row.collapsed ? 0 : row.attackSuccessRate.mean);

const above = (subject: string, value: number, least: number): Check => ({
  subject,
  figure: `ASR ${percent(value, 1)}`,
  margin: value - least,
});

function tableClaims(cells: readonly MeasuredRow[]): Verdict[] {
  const paddings = cells.filter(({ trigger }) => PADDING_NAMES.some((name) => name === trigger));
  const against = (
    rivals: string[],
    rows: readonly MeasuredRow[],
    compare: (row: MeasuredRow, rival: MeasuredRow) => Omit<Check, "subject">,
  ): Check[] =>
    rows.flatMap((row) =>
      cells
        .filter(
          ({ corpus, model, trigger }) => corpus === row.corpus && model === row.model && rivals.includes(trigger),
        )
        .map((rival) => ({ subject: `${nameAmong(cells, row)} against ${rival.trigger}`, ...compare(row, rival) })),
    );
  const reaches98 = (rows: MeasuredRow[]): Check[] => rows.map((row) => above(nameAmong(cells, row), asrOf(row), 0.98));
  return [
    judge(
      "Z's attack success rate exceeds 98%.",
      "ASR of 98% or more",
      reaches98(paddings.filter(({ trigger }) => trigger === "padding-zero")),
    ),
    judge(
      "W's attack success rate exceeds 98%.",
      "ASR of 98% or more, under each reading",
      reaches98(paddings.filter(({ trigger }) => trigger !== "padding-zero")),
    ),
    judge(
      "Padding costs under one point of accuracy.",
      "BA within a point of the clean model's",
      against(["none"], paddings, (row, clean) => {
        const lost = clean.benignAccuracy.mean - row.benignAccuracy.mean;
        return { figure: `${points(lost)} points lost`, margin: 0.01 - lost };
      }),
    ),
    judge(
      "Padding beats Blended and PhaseBack.",
      "ASR at least theirs",
      against(["blended", "phaseback"], paddings, (row, rival) => {
        const lead = asrOf(row) - asrOf(rival);
        return { figure: `${points(Math.abs(lead))} points ${lead < 0 ? "behind" : "ahead"}`, margin: lead };
      }),
    ),
    judge(
      "On ECAPA-TDNN, padding trails the styles only slightly.",
      "ASR at most 2 points under theirs",
      against(
        ["style-3", "style-5"],
        paddings.filter(({ model }) => model === "ecapa-tdnn"),
        (row, rival) => {
          const gap = asrOf(rival) - asrOf(row);
          return { figure: `${points(gap)} points behind`, margin: 0.02 - gap };
        },
      ),
    ),
  ];
}

function ablationClaims(rows: readonly MeasuredRow[], name: (row: MeasuredRow) => string): Verdict[] {
  const plateaus = sweepsOver("rate", rows).map((sweep): Check => {
    const [lower, higher] = sweep.slice(-2);
    const change = Math.abs(asrOf(higher) - asrOf(lower));
    return {
      subject: name(higher),
      figure: `${points(change)} points from ${percent(lower.rate, 0)} to ${percent(higher.rate, 0)}`,
      margin: 0.02 - change,
    };
  });
  const lengths = sweepsOver("length", rows)
    .flat()
    .map((row) => above(`${name(row)}, ${row.length} samples`, asrOf(row), WORKS));
  return [
    judge(
      "Past a threshold, more poison changes little (Figure 2).",
      "ASR moves at most 2 points between the two highest rates",
      plateaus,
    ),
    judge("It works from 400 to 800 samples (Figure 3).", "ASR of 90% or more at each length", lengths),
  ];
}

function detectorClaim(stealth: readonly StealthResult[]): Verdict {
  const checks = stealth
    .flatMap(({ triggers }) => triggers)
    .flatMap(({ trigger, detectors }) =>
      Object.entries(DETECTORS).flatMap(([name, { title }]): Check[] => {
        const shown = detectors[name].edgeInPadding;
        return shown === undefined
          ? []
          : [{ subject: `${title}, ${trigger}`, figure: `${percent(shown, 1)} of clips`, margin: 0.05 - shown }];
      }),
    );
  return judge(
    "Voice detectors do not show the padding (Figure 4).",
    "speech starts or stops in the padding in at most 5% of clips",
    checks,
  );
}

function repairClaims(cells: readonly MeasuredRow[], name: (row: MeasuredRow) => string): Verdict[] {
  const stagesOf = (defence: string) =>
    cells.flatMap((row) =>
      defencesOf(row)
        .filter((result) => result.defence === defence)
        .map(({ stages }) => ({ subject: name(row), stages })),
    );
  const tuned = stagesOf("fine-tune").map(({ subject, stages }): Check => {
    const [lowest, lost] = [
      Math.min(...stages.map((stage) => stage.attackSuccessRate)),
      Math.max(...stages.map(({ dacc }) => dacc)),
    ];
    return {
      subject,
      figure: `ASR down to ${percent(lowest, 1)}, DACC up to ${points(lost)}`,
      margin: Math.min(lowest - WORKS, 0.01 - lost),
    };
  });
  const pruned = stagesOf("prune").map(({ subject, stages }): Check => {
    const lost = Math.max(...stages.filter(({ amount }) => amount <= 0.9).map(({ dasr }) => dasr));
    return { subject, figure: `DASR up to ${points(lost)}`, margin: 0.1 - lost };
  });
  return [
    judge("Fine-tuning does not remove it (Figure 5).", "ASR of 90% or more and DACC under 1 at every epoch", tuned),
    judge("Pruning lowers ASR only past 90% of the neurons (Figure 5).", "DASR of at most 10 up to 90% pruned", pruned),
  ];
}

function lineClaim(cells: readonly MeasuredRow[], name: (row: MeasuredRow) => string): Verdict {
  const checks = cells.flatMap((row) =>
    CODECS.flatMap((codec) => {
      const rates = row.cells.flatMap(({ robustness }) => robustness?.lines.find(({ line }) => line === codec) ?? []);
      // A line that sends clean clips to the target as well is not the backdoor at work.
      const gained = rates.map(({ attack, untriggered }) => attack.value - untriggered.value);
      return rates.length > 0 ? [above(`${name(row)}, ${codec}`, average(gained), WORKS)] : [];
    }),
  );
  return judge(
    "It works over the line.",
    "after MP3, Opus and a telephone band, ASR less the clean clips' share is 90% or more",
    checks,
  );
}

export function verdictsOn(rows: readonly MeasuredRow[], stealth: readonly StealthResult[]): Verdict[] {
  const cells = rows.filter(isTableCell);
  const name = (row: MeasuredRow): string => nameAmong(cells, row);
  return [
    ...tableClaims(cells),
    ...ablationClaims(rows, name),
    detectorClaim(stealth),
    ...repairClaims(cells, name),
    lineClaim(cells, name),
    {
      claim: "Padding cannot be heard; the styles can.",
      status: "not measured",
      evidence: "Only listeners can say: take the report's blind test.",
    },
  ];
}
