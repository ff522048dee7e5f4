/** All that changes in training, as four flat vectors. One optimiser update then serves every parameter. */
import { joinFloats } from "../base/collections.js";
import { sizeOf, type Values } from "../graph/tensor.js";
import type { Architecture } from "../models/classifier.js";
import type { WeightSpec } from "../models/scope.js";
import { listWeights, type Model, weightAt } from "../models/weights.js";

export const STATE_PARTS = ["parameters", "statistics", "firstMoment", "secondMoment"] as const;

export type TrainingState = Record<(typeof STATE_PARTS)[number], Values>;

/** Which weights lie in each vector, in order. */
export function layoutOf(architecture: Architecture): Record<"parameters" | "statistics", WeightSpec[]> {
  const specs = listWeights(architecture);
  return {
    parameters: specs.filter(({ role }) => role === "parameter"),
    statistics: specs.filter(({ role }) => role === "statistic" || role === "counter"),
  };
}

const vector = (data: Float32Array): Values => ({ shape: [data.length], data });

export function initialState({ architecture, weights }: Model): TrainingState {
  const layout = layoutOf(architecture);
  const pack = (specs: WeightSpec[]): Values => vector(joinFloats(specs.map(({ key }) => weightAt(weights, key).data)));
  const parameters = pack(layout.parameters);
  const zeros = (): Values => vector(new Float32Array(parameters.data.length));
  return { parameters, statistics: pack(layout.statistics), firstMoment: zeros(), secondMoment: zeros() };
}

/** `model` with the weights that `state` holds. */
export function modelAt(state: TrainingState, model: Model): Model {
  const layout = layoutOf(model.architecture);
  const weights = new Map(model.weights);
  for (const part of ["parameters", "statistics"] as const) {
    let offset = 0;
    for (const { key, shape } of layout[part]) {
      weights.set(key, { shape, data: state[part].data.slice(offset, offset + sizeOf(shape)) });
      offset += sizeOf(shape);
    }
  }
  return { ...model, weights };
}
