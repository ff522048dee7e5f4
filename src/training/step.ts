/** One training step as one graph: front end, network, loss, gradients and the AdamW update. */
import { range } from "../base/collections.js";
import { gradients } from "../graph/gradients.js";
import { add, divide, multiply, square, subtract } from "../graph/ops/arithmetic.js";
import { crossEntropy } from "../graph/ops/classification.js";
import { sqrt } from "../graph/ops/functions.js";
import type { Precision } from "../graph/ops/products.js";
import { concat, reshape, split } from "../graph/ops/shape.js";
import { openRecurrence, type Transition } from "../graph/recurrence.js";
import type { Compute } from "../graph/session.js";
import { inLayer, input, type Shape, sizeOf, type Tensor, type Values } from "../graph/tensor.js";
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

export type Step = Batch & Update;

export interface Stepper {
  /** Takes the steps in one call to the runtime, and gives each one's loss. */
  take(steps: readonly Step[]): Promise<Float32Array>;
  state(): Promise<TrainingState>;
  release(): Promise<void>;
}

type Symbols = Record<keyof TrainingState, Tensor>;
/** Declares an input of this step alone. */
type Feed = (name: string, shape: Shape) => Tensor;

/** The weights in a flat vector. */
function unpack(flat: Tensor, specs: readonly WeightSpec[]): [string, Tensor][] {
  const sizes = specs.map(({ shape }) => sizeOf(shape));
  const parts = split(flat, sizes, 0);
  return specs.map(({ key, shape }, i) => [key, reshape(parts[i], shape)]);
}

/** Adam's two bias corrections arrive folded into `stepSize` and `epsilon`. */
function adamW(state: Symbols, gradient: Tensor, feed: Feed): Omit<Symbols, "statistics"> {
  const blend = (old: Tensor, beta: number, fresh: Tensor): Tensor =>
    add(multiply(old, beta), multiply(fresh, 1 - beta));
  const firstMoment = blend(state.firstMoment, BETA1, gradient);
  const secondMoment = blend(state.secondMoment, BETA2, square(gradient));
  const direction = divide(firstMoment, add(sqrt(secondMoment), feed("epsilon", [])));
  const parameters = subtract(
    multiply(state.parameters, feed("retention", [])),
    multiply(direction, feed("stepSize", [])),
  );
  return { parameters, firstMoment, secondMoment };
}

function stepGraph(
  architecture: Architecture,
  waveShape: Shape,
  state: Symbols,
  feed: Feed,
  precision?: Precision,
): Transition<keyof Symbols> {
  const layout = layoutOf(architecture);
  // No gradient flows back into an earlier step of the same call.
  const parameters = { ...state.parameters, derivation: undefined };
  const running = unpack(state.statistics, layout.statistics);
  const weights = new Map([...unpack(parameters, layout.parameters), ...running]);
  const updates = new Map<string, Tensor>();
  // Weights outside the layout are never read, so their placeholders drop out of the graph.
  const scope = new Scope({ weight: ({ key, shape }) => weights.get(key) ?? input(key, shape), updates, precision });

  const { logits } = classify(scope, architecture, feed("wave", waveShape));
  const loss = crossEntropy(logits, feed("targets", logits.shape));
  const [gradient] = gradients(loss, [parameters]);
  const statistics = running.map(([key, old]) => reshape(updates.get(key) ?? old, [sizeOf(old.shape)]));
  const next = { statistics: concat(statistics, 0), ...adamW(state, inLayer("optimiser", gradient), feed) };
  return { next, result: loss };
}

const single = (value: number): Values => ({ shape: [], data: Float32Array.of(value) });

function inputsOf(
  { wave, labels, step, learningRate, weightDecay }: Step,
  speakerCount: number,
): Record<string, Values> {
  const targets = new Float32Array(labels.length * speakerCount);
  for (const [row, label] of labels.entries()) targets[row * speakerCount + label] = 1;
  const correction = Math.sqrt(1 - BETA2 ** (step + 1));
  return {
    wave,
    targets: { shape: [labels.length, speakerCount], data: targets },
    stepSize: single((learningRate * correction) / (1 - BETA1 ** (step + 1))),
    epsilon: single(EPSILON * correction),
    retention: single(1 - learningRate * weightDecay),
  };
}

/** `waveShape` is [clips, samples]. */
export async function openStepper(
  architecture: Architecture,
  waveShape: Shape,
  initial: TrainingState,
  compute: Compute & { precision?: Precision } = {},
): Promise<Stepper> {
  function chain(first: Symbols, count: number): Transition<keyof Symbols> {
    const steps: Transition<keyof Symbols>[] = [];
    for (const turn of range(count)) {
      const feed: Feed = (name, shape) => input(`${name}.${turn}`, shape);
      steps.push(stepGraph(architecture, waveShape, steps.at(-1)?.next ?? first, feed, compute.precision));
    }
    return {
      next: steps[count - 1].next,
      result: concat(
        steps.map(({ result }) => result),
        0,
      ),
    };
  }
  const { advance, read, release } = await openRecurrence(initial, chain, compute);
  return {
    async take(steps) {
      const inputs = steps.flatMap((step, turn) =>
        Object.entries(inputsOf(step, architecture.speakerCount)).map(([name, values]) => [`${name}.${turn}`, values]),
      );
      return (await advance(steps.length, Object.fromEntries(inputs))).data;
    },
    state: read,
    release,
  };
}
