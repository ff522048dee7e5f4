/** Channel Lipschitzness pruning (Zheng et al., 2022). It needs no data. */
import { average, range, total } from "../base/collections.js";
import { dot, principalAxes } from "../base/vectors.js";
import type { Values } from "../graph/tensor.js";
import { listWeights, type Model, weightAt, withoutChannels } from "../models/weights.js";
import type { DefenceContext, Stage } from "./defence.js";

const [THRESHOLDS, CHOSEN] = [[4, 3, 2], 3];

/** Each normalisation that directly follows a convolution, with that convolution's kernel. */
function normalisedKernels({ architecture, weights }: Model): { norm: string; kernel: Values }[] {
  const scales = listWeights(architecture).filter(({ key, role }) => role === "parameter" && key.endsWith(".weight"));
  return scales.slice(1).flatMap(({ key, shape }, index) => {
    const [norm, kernel] = [key.replace(/\.weight$/, ""), weightAt(weights, scales[index].key)];
    const isPair = weights.has(`${norm}.running_var`) && kernel.shape.length === 3 && kernel.shape[0] === shape[0];
    return isPair ? [{ norm, kernel }] : [];
  });
}

/** Of one output channel's [inputs, taps]. */
function largestSingularValue({ shape: [, inputs, taps], data }: Values, channel: number): number {
  const rows = range(taps).map((tap) =>
    new Float32Array(inputs).map((_, i) => data[(channel * inputs + i) * taps + tap]),
  );
  const [axis] = principalAxes(rows, 1);
  return Math.hypot(...rows.map((row) => dot(row, axis)));
}

/** For each such layer: how many standard deviations each channel's Lipschitz bound lies above the layer's mean. */
export function sensitivities(model: Model): { norm: string; deviations: number[] }[] {
  return normalisedKernels(model).map(({ norm, kernel }) => {
    const [scale, variance] = ["weight", "running_var"].map((name) => weightAt(model.weights, `${norm}.${name}`).data);
    const bounds = range(scale.length).map(
      (k) => (largestSingularValue(kernel, k) * Math.abs(scale[k])) / Math.sqrt(variance[k]),
    );
    // A channel that never fires has no variance and no finite bound. It is pruned, and sets no one's threshold.
    const finite = bounds.filter(Number.isFinite);
    const mean = average(finite);
    const spread = Math.sqrt(total(finite.map((bound) => (bound - mean) ** 2)) / (finite.length - 1));
    return { norm, deviations: bounds.map((bound) => (bound - mean) / spread) };
  });
}

export async function* clp({ model }: DefenceContext): AsyncIterable<Stage> {
  const layers = sensitivities(model);
  for (const amount of THRESHOLDS) {
    let pruned = model;
    for (const { norm, deviations } of layers)
      pruned = withoutChannels(pruned, norm, new Set(range(deviations.length).filter((k) => deviations[k] > amount)));
    yield { amount, model: pruned, isResult: amount === CHOSEN };
  }
}
