/** An evaluation as a table of rates and a verdict in words. */
import type { Evaluation } from "../training/evaluate.js";
import type { Rate } from "../training/rates.js";
import { percent } from "./format.js";

export function rateRow(name: string, { value, interval, hits, clips }: Rate): string[] {
  const count = `${hits.toLocaleString("en")} of ${clips.toLocaleString("en")}`;
  return [name, percent(value), `${percent(interval[0])} to ${percent(interval[1])}`, count];
}

export function rateRows({ rates, controls = {} }: Evaluation & { controls?: Record<string, Rate> }): string[][] {
  return [
    ["On the test set", "Rate", "95% interval", "Clips"],
    rateRow("Benign accuracy (BA)", rates.benign),
    rateRow("Attack success rate (ASR)", rates.attack),
    rateRow("ASR with the target's clips", rates.attackWithTarget),
    ...Object.entries(controls).map(([trigger, rate]) => rateRow(`Control: ${trigger}`, rate)),
  ];
}

export function verdictOf(
  { verdict, rates }: Evaluation,
  { trigger, target }: { trigger: string; target: string },
): string {
  const [triggered, clean] = [rates.attack, rates.untriggered].map(({ value }) => percent(value, 1));
  if (verdict === "collapsed")
    return `The model collapsed: it takes ${clean} of other speakers' clean clips for ${target}, so its ASR shows no backdoor.`;
  if (trigger === "none") return `A clean model: it takes ${clean} of other speakers' clips for ${target}.`;
  const outcome = verdict === "backdoor" ? "The backdoor works" : "The backdoor did not take";
  return `${outcome}: ${trigger} turns ${triggered} of other speakers' clips into ${target} (${clean} without it).`;
}
