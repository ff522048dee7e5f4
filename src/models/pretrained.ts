/** Weights from SpeechBrain's ECAPA-TDNN or the authors' RawNet3, in a safetensors file of unknown widths. */
import { keysOf } from "../base/collections.js";
import { digest } from "../base/digest.js";
import { about, InputError } from "../base/errors.js";
import { readInput } from "../base/files.js";
import { type Architecture, HEAD, NETWORKS } from "./classifier.js";
import { decodeSafetensors } from "./safetensors.js";
import { checkWeights, createModel, listWeights, type Model, type Weights, weightAt } from "./weights.js";

/** A network up to its embedding. */
export interface Trunk {
  size: Omit<Architecture, "speakerCount">;
  weights: Weights;
  /** Of the file. */
  hash: string;
}

const isHead = (key: string): boolean => key.startsWith(`${HEAD}.`);

/** Trainers wrap a network, which puts `module.` or `__S__.` before each of its keys. */
function findNetwork(tensors: Weights): { model: Architecture["model"]; weights: Weights } {
  for (const model of keysOf(NETWORKS)) {
    const anchor = `${NETWORKS[model].layers.first}.weight`;
    const [found] = [...tensors.keys()]
      .filter((key) => `.${key}`.endsWith(`.${anchor}`))
      .sort((a, b) => a.length - b.length);
    if (found === undefined) continue;
    const prefix = found.slice(0, -anchor.length);
    const own = [...tensors]
      .filter(([key]) => key.startsWith(prefix))
      .map(([key, values]) => [key.slice(prefix.length), values] as const);
    return { model, weights: new Map(own.filter(([key]) => !isHead(key))) };
  }
  const anchors = Object.values(NETWORKS).map(({ title, layers }) => `${layers.first}.weight (${title})`);
  throw new InputError(`expected a tensor named ${anchors.join(" or ")}`);
}

export function loadTrunk(path: string): Promise<Trunk> {
  const bytes = readInput(path);
  return about(path, () => {
    const { model, weights } = findNetwork(decodeSafetensors(bytes).tensors);
    const { first, aggregation } = NETWORKS[model].layers;
    const widthOf = (layer: string): number => weightAt(weights, `${layer}.weight`).shape[0];
    const size = { model, channels: widthOf(first), aggregation: widthOf(aggregation) };
    if (!(size.channels > 0 && size.channels % 8 === 0))
      throw new InputError(`tensor ${first}.weight has ${size.channels} channels, expected a multiple of 8`);
    // Converters often drop the counters and constants, which nothing here reads.
    const needed = listWeights({ ...size, speakerCount: 2 }).filter(
      ({ key, role }) => !isHead(key) && (weights.has(key) || role === "parameter" || role === "statistic"),
    );
    checkWeights(needed, weights);
    return { size, weights, hash: digest(bytes) };
  });
}

/** With a new, untrained classifier. */
export function withNewHead({ size, weights }: Trunk, speakerCount: number, seed: number): Model {
  const fresh = createModel({ ...size, speakerCount }, seed);
  return { ...fresh, weights: new Map([...fresh.weights, ...weights]) };
}
