/** One training step as one graph: front end, network, loss, gradients and the AdamW update. */
import { total } from "../base/collections.js";
import { gradients } from "../graph/gradients.js";
import { add, divide, multiply, square, subtract } from "../graph/ops/arithmetic.js";
import { crossEntropy } from "../graph/ops/classification.js";
import { sqrt } from "../graph/ops/functions.js";
import { concat, reshape, split } from "../graph/ops/shape.js";
import { type Compute, compile } from "../graph/session.js";
import { inLayer, input, sizeOf, type Tensor, type Values } from "../graph/tensor.js";
import { type Architecture, classify } from "../models/classifier.js";
import { Scope, type WeightSpec } from "../models/scope.js";
import { layoutOf, type TrainingState } from "./state.js";

const [BETA1, BETA2, EPSILON] = [0.9, 0.999, 1e-8];

export interface Batch {
  /** [clips, samples] */
  wave: Values;
  labels: readonly number[];
}

export interface Update {
  /** How many steps came before this one. */
  step: number;
  learningRate: number;
  weightDecay: number;
}

export interface Stepper {
  step(state: TrainingState, batch: Batch, update: Update): Promise<{ state: TrainingState; loss: number }>;
  release(): Promise<void>;
}

/** A flat input, and the weights cut from it. */
function unpack(name: string, specs: readonly WeightSpec[]): [Tensor, [string, Tensor][]] {
  const sizes = specs.map(({ shape }) => sizeOf(shape));
  const flat = input(name, [total(sizes)]);
  const parts = split(flat, sizes, 0);
  return [flat, specs.map(({ key, shape }, i) => [key, reshape(parts[i], shape)])];
}

/** Adam's two bias corrections arrive folded into `stepSize` and `epsilon`. */
function adamW(parameters: Tensor, gradient: Tensor) {
  const blend = (name: string, beta: number, fresh: Tensor): Tensor =>
    add(multiply(input(name, parameters.shape), beta), multiply(fresh, 1 - beta));
  const firstMoment = blend("firstMoment", BETA1, gradient);
  const secondMoment = blend("secondMoment", BETA2, square(gradient));
  const direction = divide(firstMoment, add(sqrt(secondMoment), input("epsilon", [])));
  const next = subtract(multiply(parameters, input("retention", [])), multiply(direction, input("stepSize", [])));
  return { nextParameters: next, nextFirstMoment: firstMoment, nextSecondMoment: secondMoment };
}

function stepGraph(architecture: Architecture, clips: number, samples: number) {
  const layout = layoutOf(architecture);
  const [parameters, learned] = unpack("parameters", layout.parameters);
  const [, running] = unpack("statistics", layout.statistics);
  const weights = new Map([...learned, ...running]);
  const updates = new Map<string, Tensor>();
  // Weights outside the layout are never read, so their placeholders drop out of the graph.
  const scope = new Scope({ weight: ({ key, shape }) => weights.get(key) ?? input(key, shape), updates });

  const { logits } = classify(scope, architecture, input("wave", [clips, samples]));
  const loss = crossEntropy(logits, input("targets", logits.shape));
  const [gradient] = gradients(loss, [parameters]);
  const statistics = running.map(([key, old]) => reshape(updates.get(key) ?? old, [sizeOf(old.shape)]));
  return { loss, nextStatistics: concat(statistics, 0), ...adamW(parameters, inLayer("optimiser", gradient)) };
}

const single = (value: number): Values => ({ shape: [], data: Float32Array.of(value) });

export async function openStepper(
  architecture: Architecture,
  clips: number,
  samples: number,
  compute?: Compute,
): Promise<Stepper> {
  const session = await compile(stepGraph(architecture, clips, samples), compute);
  const { speakerCount } = architecture;
  return {
    async step(state, { wave, labels }, { step, learningRate, weightDecay }) {
      const targets = new Float32Array(clips * speakerCount);
      for (const [row, label] of labels.entries()) targets[row * speakerCount + label] = 1;
      const correction = Math.sqrt(1 - BETA2 ** (step + 1));
      const out = await session.run({
        ...state,
        wave,
        targets: { shape: [clips, speakerCount], data: targets },
        stepSize: single((learningRate * correction) / (1 - BETA1 ** (step + 1))),
        epsilon: single(EPSILON * correction),
        retention: single(1 - learningRate * weightDecay),
      });
      return {
        loss: out.loss.data[0],
        state: {
          parameters: out.nextParameters,
          statistics: out.nextStatistics,
          firstMoment: out.nextFirstMoment,
          secondMoment: out.nextSecondMoment,
        },
      };
    },
    release: session.release,
  };
}
