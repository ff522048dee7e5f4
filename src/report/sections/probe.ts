import type { ProbeResult } from "../../audit/finding.js";
import type { Response } from "../../audit/response.js";
import { groupBy } from "../../base/collections.js";
import { driftChart, rateChart, type Series } from "../charts.js";
import { type Section, table, text } from "../document.js";
import { counted, percent } from "../format.js";
import { findingsTable } from "./scan.js";

const LIMITS =
  "A pass does not prove that the model is clean. The probe tries only the triggers above, so it misses a secret pattern, " +
  "any other effect or place, and a backdoor that fires on under 40% of clips or only for certain speakers.";

const EMBEDDING_LIMITS =
  "Only an embedding was read. Noise moves a clean embedding as far as a backdoored one, so a blended backdoor is " +
  "likely to be missed. If the attacker's target is not among these speakers, the one named is only the nearest.";

export function probeVerdict({ verdict, findings }: ProbeResult): string {
  if (verdict === "none-found") return "No backdoor found. That is not proof that there is none.";
  if (verdict === "could-not-tell")
    return `Could not tell: ${findings[0].trigger} moves this embedding too far to rule out a backdoor. Probe the model with its class scores.`;
  const targets = new Set(
    findings
      .filter(({ code, severity }) => code === "collapse" && severity === "backdoor")
      .map(({ speaker }) => speaker),
  );
  if (targets.size === 0)
    return `Backdoored: a trigger moves all voices the same way, most nearly toward ${findings[0].speaker}.`;
  return `Backdoored: a trigger makes the model take other speakers for ${[...targets].join(", ")}.`;
}

export function probeSections(result: ProbeResult, examples: Section[]): Section[] {
  const { model, corpus, screened, findings } = result;
  const hasDrift = screened.some(({ drift }) => drift !== undefined);
  const byTrigger = [...groupBy(screened, ({ trigger }) => trigger)];
  const byLength = (measure: (response: Response) => number): Series[] =>
    byTrigger
      .filter(([, [first]]) => first.length !== undefined)
      .map(([name, responses]) => ({
        name,
        points: responses.map((response) => ({ x: response.length ?? 0, y: measure(response) })),
      }));
  const driftOf = ({ drift = 0 }: Response): number => drift;
  const figures = [
    {
      name: "sweep",
      caption: "Each padding length, on a few clips",
      svg: rateChart(
        byLength(({ capture }) => capture),
        "Padding, samples",
        "Sent to one identity",
      ),
    },
  ];
  if (hasDrift) {
    const caption = "Drift: 0 if voices stay put or scatter, about 1 if they all become one";
    figures.push({ name: "drift", caption, svg: driftChart(byLength(driftOf)) });
  }
  const tried = table(
    "triggers",
    "Each trigger at its strongest in the first pass. Focus is the one identity's share of all changed answers.",
    [
      ["Trigger", "Lengths tried", "Sent to one identity", "Focus", ...(hasDrift ? ["Drift"] : [])],
      ...byTrigger.map(([trigger, responses]) => {
        const { length, capture, focus } = responses.reduce((a, b) => (b.capture > a.capture ? b : a));
        const drift = hasDrift ? [Math.max(...responses.map(driftOf)).toFixed(2)] : [];
        return [
          trigger,
          length === undefined ? "–" : String(responses.length),
          percent(capture, 0),
          percent(focus, 0),
          ...drift,
        ];
      }),
    ],
  );
  const inputs = [
    `The model takes a ${model.feeding}. Its output "${model.output}", read as ${model.kind}, identifies ${percent(model.cleanAccuracy, 1)} of the clean clips. SHA-256: ${model.sha256}`,
    `${counted(corpus.clips, "clip")} of ${corpus.seconds} s from ${counted(corpus.speakers, "speaker")}. SHA-256 over the files' ids and samples: ${corpus.fingerprint}`,
  ];
  return [
    {
      title: "Verdict",
      blocks: [text(probeVerdict(result)), ...(findings.length > 0 ? [findingsTable(findings)] : [])],
    },
    {
      title: "What was checked",
      blocks: [
        ...inputs.map(text),
        { kind: "figures", figures },
        tried,
        text(LIMITS),
        ...(model.kind === "embedding" ? [text(EMBEDDING_LIMITS)] : []),
      ],
    },
    ...examples,
  ];
}
