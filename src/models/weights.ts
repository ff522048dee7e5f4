/** A model's weights: which there are, where they start, and their file. */
import { total } from "../base/collections.js";
import { about, InputError, listSome } from "../base/errors.js";
import { readInput, writeAtomically } from "../base/files.js";
import { createRandom } from "../base/random.js";
import { FORMAT_VERSION } from "../base/schema.js";
import { DYNAMIC, input, isSameShape, sizeOf, type Values } from "../graph/tensor.js";
import { type Architecture, classify } from "./classifier.js";
import { decodeSafetensors, encodeSafetensors } from "./safetensors.js";
import { Scope, type WeightSpec } from "./scope.js";

/** A state dictionary, under the original implementation's keys. */
export type Weights = ReadonlyMap<string, Values>;

export interface Model {
  architecture: Architecture;
  weights: Weights;
}

export function listWeights(architecture: Architecture): WeightSpec[] {
  const specs: WeightSpec[] = [];
  const scope = new Scope({
    weight(spec) {
      specs.push(spec);
      return input(spec.key, spec.shape);
    },
  });
  classify(scope, architecture, input("wave", [DYNAMIC, DYNAMIC]));
  return specs;
}

/** As PyTorch counts them. */
export function countParameters(specs: readonly WeightSpec[]): number {
  return total(
    specs.filter(({ role }) => role === "parameter" || role === "dormant").map(({ shape }) => sizeOf(shape)),
  );
}

export function weightAt(weights: Weights, key: string): Values {
  const values = weights.get(key);
  if (!values) throw new InputError(`tensor ${key} is missing`);
  return values;
}

/** A copy in which the chosen values of one tensor are zero. */
export function withZeros(model: Model, key: string, isChosen: (index: number) => boolean): Model {
  const { shape, data } = weightAt(model.weights, key);
  const zeroed = { shape, data: data.map((value, index) => (isChosen(index) ? 0 : value)) };
  return { ...model, weights: new Map(model.weights).set(key, zeroed) };
}

/** A copy in which these outputs of a layer are always zero. */
export function withoutChannels(model: Model, layer: string, channels: ReadonlySet<number>): Model {
  const width = sizeOf(weightAt(model.weights, `${layer}.weight`).shape.slice(1));
  const unweighted = withZeros(model, `${layer}.weight`, (index) => channels.has(Math.floor(index / width)));
  return withZeros(unweighted, `${layer}.bias`, (index) => channels.has(index));
}

export function createModel(architecture: Architecture, seed: number): Model {
  const entries = listWeights(architecture).map(({ key, shape, initial }): [string, Values] => {
    const random = createRandom(seed, "weights", key);
    return [key, { shape, data: new Float32Array(sizeOf(shape)).map((_, index) => initial(random, index)) }];
  });
  return { architecture, weights: new Map(entries) };
}

/** Refuses weights that are not exactly those of `specs`, naming the first tensor at fault. */
export function checkWeights(specs: readonly Pick<WeightSpec, "key" | "shape">[], weights: Weights): void {
  const known = new Set(specs.map(({ key }) => key));
  const missing = [...known].filter((key) => !weights.has(key));
  const unknown = [...weights.keys()].filter((key) => !known.has(key));
  const faults = [
    missing.length > 0 && `missing tensor ${listSome(missing, 3)}`,
    unknown.length > 0 && `unexpected tensor ${listSome(unknown, 3)}`,
  ].filter(Boolean);
  if (faults.length > 0) throw new InputError(faults.join("; "));
  for (const { key, shape } of specs) {
    const found = weightAt(weights, key);
    if (!isSameShape(found.shape, shape))
      throw new InputError(`tensor ${key} has shape [${found.shape}], expected [${shape}]`);
    if (!found.data.every(Number.isFinite)) throw new InputError(`tensor ${key} holds values that are not finite`);
  }
}

export function loadModel(path: string, architecture: Architecture): Promise<Model> {
  const bytes = readInput(path);
  return about(path, () => {
    const weights = decodeSafetensors(bytes).tensors;
    checkWeights(listWeights(architecture), weights);
    return { architecture, weights };
  });
}

export function saveModel(path: string, { architecture, weights }: Model): void {
  const counters = listWeights(architecture).filter(({ role }) => role === "counter");
  const metadata = { format: "pt", formatVersion: String(FORMAT_VERSION) };
  writeAtomically(
    path,
    encodeSafetensors({ tensors: new Map(weights), metadata }, new Set(counters.map(({ key }) => key))),
  );
}
