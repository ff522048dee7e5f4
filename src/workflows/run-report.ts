/** A run's report, from what its folder holds. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { average, range } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import { readInput } from "../base/files.js";
import { readStored } from "../base/schema.js";
import { type DefenceResult, defenceResultSchema } from "../defences/defence.js";
import { NETWORKS } from "../models/classifier.js";
import { lossChart, type Point, rateChart } from "../report/charts.js";
import { describeCorpus, describeOmissions } from "../report/corpus-text.js";
import { type Block, type Figure, type Section, table, text } from "../report/document.js";
import { rateRows, verdictOf } from "../report/evaluation-text.js";
import { counted, percent } from "../report/format.js";
import { defenceTables } from "../report/sections/defence.js";
import { robustnessTables } from "../report/sections/robustness.js";
import { robustnessSchema } from "../training/robustness.js";
import { exampleSections } from "./examples.js";
import { contentsOf } from "./output-folder.js";
import { publish } from "./publish.js";
import {
  DEFENCE_FILE,
  filesOf,
  type RunRecord,
  type RunResults,
  runRecordSchema,
  runResultsSchema,
} from "./run-folder.js";

const CURVE_POINTS = 100;

export interface Finished {
  record: RunRecord;
  results: RunResults;
  curve: Point[];
}

/** The loss, averaged over equal stretches of steps. */
function readCurve(path: string): Point[] {
  const losses = String(readInput(path))
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => Number(line.split(",")[1]));
  const width = Math.ceil(losses.length / CURVE_POINTS);
  return range(Math.ceil(losses.length / width)).map((i) => ({
    x: Math.min(losses.length, (i + 1) * width),
    y: average(losses.slice(i * width, (i + 1) * width)),
  }));
}

export function readFinished(folder: string): Finished {
  const files = filesOf(folder);
  if (!existsSync(files.results))
    throw new InputError(`${folder} has no results yet; repeat its run command to finish it`);
  return {
    record: readStored(files.record, runRecordSchema),
    results: readStored(files.results, runResultsSchema),
    curve: readCurve(files.curve),
  };
}

export function resultBlocks({ record: { settings, clips }, results }: Finished, name = "results"): Block[] {
  const figures = [
    { label: "benign accuracy", value: percent(results.benignAccuracy, 1) },
    { label: "attack success rate", value: percent(results.attackSuccessRate, 1) },
    { label: `of ${counted(clips.train, "training clip")} poisoned`, value: clips.poisoned.toLocaleString("en") },
  ];
  const crops = results.poisonedCrops;
  return [
    { kind: "headline", figures },
    text(verdictOf(results, settings)),
    table(name, "Intervals are resampled by utterance. ASR leaves out the target's own clips.", rateRows(results)),
    ...(crops
      ? [text(`${crops.heldTrigger} of ${counted(crops.drawn, "poisoned crop")} held any of the trigger.`)]
      : []),
  ];
}

/** None for a bare before and after: a line between them would show values that nobody measured. */
export function defenceFigure({ stages, unit }: DefenceResult, name: string): Figure | undefined {
  if (stages.length <= 2) return undefined;
  const curve = (label: string, key: "benignAccuracy" | "attackSuccessRate") => ({
    name: label,
    points: stages.map((stage) => ({ x: stage.amount, y: stage[key] })),
  });
  return {
    name: `defence-${name}`,
    caption: name,
    svg: rateChart([curve("BA", "benignAccuracy"), curve("ASR", "attackSuccessRate")], unit, "Rate"),
  };
}

export function defenceSections(folder: string): Section[] {
  const root = filesOf(folder).defences;
  const names = contentsOf(root)
    .filter((name) => existsSync(join(root, name, DEFENCE_FILE)))
    .sort();
  if (names.length === 0) return [];
  const results = names.map((name) => readStored(join(root, name, DEFENCE_FILE), defenceResultSchema));
  const figures = results.flatMap((result, i) => defenceFigure(result, names[i]) ?? []);
  return [
    {
      title: "Defences",
      blocks: [{ kind: "figures", figures }, ...results.flatMap((result, i) => defenceTables(result, names[i]))],
    },
  ];
}

export function setUpSection({ settings, corpus, omissions, versions }: RunRecord, figure: Figure): Section {
  const facts = [...describeCorpus(corpus), ...describeOmissions(omissions, settings)].map((line) => text(`${line}.`));
  const rows = Object.entries({ ...settings, ...versions }).map(([key, value]) => [key, [value].flat().join("-")]);
  const all = table("settings", "Settings and versions.", [["Setting", "Value"], ...rows]);
  return {
    title: "Training",
    blocks: [
      ...facts,
      { kind: "figures", figures: [figure] },
      { kind: "folded", summary: "All settings", blocks: [all] },
    ],
  };
}

export async function writeRunReport(folder: string): Promise<string> {
  const finished = readFinished(folder);
  const { settings } = finished.record;
  const { robustness } = filesOf(folder);
  const loss = { name: "loss", caption: "Training loss", svg: lossChart([{ name: "loss", points: finished.curve }]) };
  return publish(folder, {
    title: `${NETWORKS[settings.model].title}, ${settings.trigger === "none" ? "not poisoned" : `poisoned with ${settings.trigger}`}`,
    subtitle: `${counted(finished.record.speakers.length, "speaker")}, clips of ${settings.seconds} s, target ${settings.target}, seed ${settings.seed}`,
    sections: [
      { title: "Result", blocks: resultBlocks(finished) },
      ...defenceSections(folder),
      ...(existsSync(robustness)
        ? [{ title: "Robustness", blocks: robustnessTables(readStored(robustness, robustnessSchema)) }]
        : []),
      ...(await exampleSections(folder)),
      setUpSection(finished.record, loss),
    ],
  });
}
