/** Training and scoring speed, in turns with PyTorch where there is one. */
import { availableParallelism } from "node:os";
import { quantile, range } from "../dist/base/collections.js";
import { type ModelName, NETWORKS } from "../dist/models/classifier.js";
import { COMMAND, flagsOf, measure, pathTo } from "./measure.js";

const SIZES = [
  { model: "ecapa-tdnn", channels: 128, batch: 32, seconds: 2, steps: 21 },
  { model: "ecapa-tdnn", channels: 512, batch: 32, seconds: 2, steps: 5 },
  { model: "rawnet3", channels: 128, batch: 32, seconds: 1, steps: 15 },
  { model: "rawnet3", channels: 1024, batch: 8, seconds: 3, steps: 1 },
].map((size) => ({ ...size, threads: availableParallelism() }));

/** Scoring is free to choose its batch, so PyTorch is given the best of these shares of the training batch. */
const BATCH_SHARES = [1, 1 / 4, 1 / 8];

type Size = (typeof SIZES)[number];
type Speed = { clipsPerSecond: number; peakMemoryMiB: number };
type Runner = (size: Size) => Speed;

const node = (...args: string[]): Speed => JSON.parse(measure(process.execPath, args).stdout);
const pytorch = (python: string, options: object): Speed =>
  JSON.parse(measure(python, [pathTo("../bench/baseline.py"), ...flagsOf(options)]).stdout);

/** Each runner's median round. */
function inTurns(runners: readonly Runner[], size: Size, rounds: number): Speed[] {
  const results = range(rounds).map(() => runners.map((runner) => runner(size)));
  const median = (i: number, key: keyof Speed): number =>
    quantile(
      results.map((round) => round[i][key]),
      0.5,
    );
  return runners.map((_, i) => ({
    clipsPerSecond: median(i, "clipsPerSecond"),
    peakMemoryMiB: median(i, "peakMemoryMiB"),
  }));
}

const nameOf = ({ model, channels, batch, seconds }: Size): string => `${model} ${channels}, ${batch} × ${seconds} s`;
const rate = ({ clipsPerSecond }: Speed): string => String(Number(clipsPerSecond.toPrecision(3)));
const ratio = (ours: Speed, peer: Speed): string => (ours.clipsPerSecond / peer.clipsPerSecond).toFixed(2);

export function trainingTable(rounds: number, python?: string): string[][] {
  const peers = python
    ? ["float32", "bfloat16"].map(
        (precision): Runner =>
          (size) =>
            pytorch(python, { ...size, precision }),
      )
    : [];
  const rows = SIZES.flatMap((size) => {
    const precisions = NETWORKS[size.model as ModelName].toleratesInt8 ? ["float32", "int8"] : ["float32"];
    const ours = precisions.map(
      (precision): Runner =>
        () =>
          node(COMMAND, "bench", "--json", ...flagsOf({ ...size, precision })),
    );
    const speeds = inTurns([...ours, ...peers], size, rounds);
    const labels = [...precisions.map((precision) => `ours, ${precision}`), "PyTorch, float32", "PyTorch, bfloat16"];
    return speeds.map((speed, i) => [
      `${nameOf(size)}: ${labels[i]}`,
      rate(speed),
      String(speed.peakMemoryMiB),
      ...speeds.slice(ours.length).map((peer) => (i < ours.length ? ratio(speed, peer) : "")),
    ]);
  });
  return [["Training", "Clips/s", "MiB", ...(python ? ["× float32", "× bfloat16"] : [])], ...rows];
}

export function scoringTable(rounds: number, python?: string): string[][] {
  const ours = ["evaluation", "probe"].map(
    (route): Runner =>
      (size) =>
        node(pathTo("score-clips.js"), route, JSON.stringify(size)),
  );
  const peers = python
    ? BATCH_SHARES.map(
        (share): Runner =>
          (size) =>
            pytorch(python, { ...size, batch: size.batch * share, steps: size.steps / share, work: "scoring" }),
      )
    : [];
  const rows = SIZES.map((size) => {
    const [evaluation, probe, ...theirs] = inTurns([...ours, ...peers], size, rounds);
    const [best] = theirs.toSorted((a, b) => b.clipsPerSecond - a.clipsPerSecond);
    const compared = best ? [rate(best), ratio(evaluation, best), ratio(probe, best), rate(theirs[0])] : [];
    return [nameOf(size), rate(evaluation), rate(probe), ...compared];
  });
  const comparison = python ? ["PyTorch's best", "Evaluation ×", "Probe ×", "PyTorch, whole batch"] : [];
  return [["Scoring, clips/s", "Evaluation", "Probe", ...comparison], ...rows];
}
