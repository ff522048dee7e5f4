/** The training loop. */
import { average, range } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import type { Precision } from "../graph/ops/products.js";
import { type Compute, using } from "../graph/session.js";
import { type ModelName, NETWORKS } from "../models/classifier.js";
import type { Model } from "../models/weights.js";
import { drawsFor, type LabelledWaves, readBatch } from "./batches.js";
import { resumeFrom, saveCheckpoint } from "./checkpoint.js";
import { oneCycle } from "./schedule.js";
import { initialState, modelAt } from "./state.js";
import { openStepper, type Step } from "./step.js";

/** Checkpoints come at least this far apart, and take at most about 1% of the time. */
const CHECKPOINT_GAP_MS = 5_000;
const WORK_PER_CHECKPOINT = 100;
const STEPS_IN_SHOWN_LOSS = 20;

/** CUDA's outputs always come back to the host, so each call takes several steps with the state on the device. */
export const stepsPerCallOn = (device: Compute["device"]): number => (device === "cuda" ? 8 : 1);

export interface Recipe extends Compute {
  steps: number;
  batch: number;
  learningRate: number;
  weightDecay: number;
  seed: number;
  precision?: Precision;
  /** What suits the device, unless given. It changes no result. */
  stepsPerCall?: number;
  /** Where to keep a checkpoint, and to resume from if one is there. */
  checkpointPath?: string;
  /** Receives the model after every `every` steps. */
  snapshots?: { every: number; take(model: Model): void };
}

export interface Trained {
  model: Model;
  /** One for each step. */
  losses: number[];
}

export function checkPrecision(
  model: ModelName,
  { precision, device = "cpu" }: Pick<Recipe, "precision" | "device">,
): void {
  if (precision !== "int8") return;
  const { title, toleratesInt8 } = NETWORKS[model];
  if (!toleratesInt8) throw new InputError(`--precision int8 costs ${title} several points of accuracy: use float32`);
  if (device !== "cpu") throw new InputError(`--precision int8 runs on the CPU, not on ${device}`);
}

export async function train(start: Model, source: LabelledWaves, recipe: Recipe, hooks: Hooks = {}): Promise<Trained> {
  const { steps, batch, weightDecay, checkpointPath, snapshots, stepsPerCall = stepsPerCallOn(recipe.device) } = recipe;
  checkPrecision(start.architecture.model, recipe);
  const { state, losses } = await resumeFrom(checkpointPath, initialState(start));
  const firstStep = losses.length;
  if (firstStep > 0) hooks.onNote?.(`Resuming at step ${firstStep} of ${steps}`);
  const drawsAt = drawsFor(source.clips.length, batch, recipe.seed);

  function prepare(step: number): Step {
    const clips = readBatch(source, drawsAt(step));
    if (clips.wave.data.every((sample) => sample === 0)) {
      // With no variance at all, each normalisation multiplies the gradient by 1/√ε until it overflows.
      throw new InputError(`every clip of step ${step + 1} is digital silence; leave the silent files out`);
    }
    return { ...clips, step, learningRate: oneCycle(step, steps, recipe.learningRate), weightDecay };
  }

  return using(openStepper(start.architecture, [batch, source.samples], state, recipe), async (stepper) => {
    const began = performance.now();
    let checkpointDue = began + CHECKPOINT_GAP_MS;
    while (losses.length < steps) {
      const step = losses.length;
      const untilPause = Math.min(steps - step, snapshots ? snapshots.every - (step % snapshots.every) : steps);
      const count = untilPause >= stepsPerCall ? stepsPerCall : 1;
      for (const loss of await stepper.take(range(count).map((turn) => prepare(step + turn)))) {
        losses.push(loss);
        if (!Number.isFinite(loss))
          throw new InputError(
            `training diverged at step ${losses.length}: the loss is ${loss}; lower the learning rate`,
          );
      }
      const done = losses.length;
      if (snapshots && done % snapshots.every === 0) snapshots.take(modelAt(await stepper.state(), start));

      const now = performance.now();
      const clipsPerSecond = (1000 * batch * (done - firstStep)) / (now - began);
      const loss = average(losses.slice(-STEPS_IN_SHOWN_LOSS));
      hooks.onProgress?.({ task: "Training", done, total: steps, loss, clipsPerSecond });

      if (checkpointPath && (now >= checkpointDue || done === steps || hooks.signal?.aborted)) {
        saveCheckpoint(checkpointPath, { state: await stepper.state(), losses });
        checkpointDue = now + Math.max(CHECKPOINT_GAP_MS, WORK_PER_CHECKPOINT * (performance.now() - now));
      }
      hooks.signal?.throwIfAborted();
    }
    return { model: modelAt(await stepper.state(), start), losses };
  });
}
