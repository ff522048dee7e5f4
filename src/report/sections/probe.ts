import type { ProbeResult } from "../../audit/finding.js";
import { groupBy } from "../../base/collections.js";
import { rateChart } from "../charts.js";
import { type Section, table, text } from "../document.js";
import { counted, percent } from "../format.js";
import { findingsTable } from "./scan.js";

const LIMITS =
  "A pass does not prove that the model is clean. The probe tries only the triggers above, so it misses a secret pattern, " +
  "any other effect or place, and a backdoor that fires on under 40% of clips or only for certain speakers.";

export function probeVerdict({ verdict, findings }: ProbeResult): string {
  if (verdict === "none-found") return "No backdoor found. That is not proof that there is none.";
  const targets = new Set(findings.filter(({ severity }) => severity === "backdoor").map(({ speaker }) => speaker));
  return `Backdoored: a trigger makes the model take other speakers for ${[...targets].join(", ")}.`;
}

export function probeSections(result: ProbeResult, examples: Section[]): Section[] {
  const { model, corpus, screened, findings } = result;
  const byTrigger = [...groupBy(screened, ({ trigger }) => trigger)];
  const sweeps = byTrigger
    .filter(([, [first]]) => first.length !== undefined)
    .map(([name, responses]) => ({
      name,
      points: responses.map(({ length = 0, capture }) => ({ x: length, y: capture })),
    }));
  const figure = {
    name: "sweep",
    caption: "Each padding length, on a few clips",
    svg: rateChart(sweeps, "Padding, samples", "Sent to one identity"),
  };
  const tried = table(
    "triggers",
    "Each trigger at its strongest in the first pass. Focus is the one identity's share of all changed answers.",
    [
      ["Trigger", "Lengths tried", "Sent to one identity", "Focus"],
      ...byTrigger.map(([trigger, responses]) => {
        const { length, capture, focus } = responses.reduce((a, b) => (b.capture > a.capture ? b : a));
        return [trigger, length === undefined ? "–" : String(responses.length), percent(capture, 0), percent(focus, 0)];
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
      blocks: [...inputs.map(text), { kind: "figures", figures: [figure] }, tried, text(LIMITS)],
    },
    ...examples,
  ];
}
