/** The training loop. */
import { average } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { type Compute, using } from "../graph/session.js";
import type { Model } from "../models/weights.js";
import { drawsFor, type LabelledWaves, readBatch } from "./batches.js";
import { resumeFrom, saveCheckpoint } from "./checkpoint.js";
import { oneCycle } from "./schedule.js";
import { initialState, modelAt } from "./state.js";
import { openStepper } from "./step.js";

/** Checkpoints come at least this far apart, and take at most about 1% of the time. */
const CHECKPOINT_GAP_MS = 5_000;
const WORK_PER_CHECKPOINT = 100;
const STEPS_IN_SHOWN_LOSS = 20;

export interface Recipe extends Compute {
  steps: number;
  batch: number;
  learningRate: number;
  weightDecay: number;
  seed: number;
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

export async function train(start: Model, source: LabelledWaves, recipe: Recipe, hooks: Hooks = {}): Promise<Trained> {
  const { steps, batch, weightDecay, checkpointPath, snapshots } = recipe;
  let { state, losses } = await resumeFrom(checkpointPath, initialState(start));
  const firstStep = losses.length;
  if (firstStep > 0) hooks.onNote?.(`Resuming at step ${firstStep} of ${steps}`);
  const drawsAt = drawsFor(source.clips.length, batch, recipe.seed);

  await using(openStepper(start.architecture, batch, source.samples, recipe), async (stepper) => {
    const began = performance.now();
    let checkpointDue = began + CHECKPOINT_GAP_MS;
    for (let step = firstStep; step < steps; step++) {
      const learningRate = oneCycle(step, steps, recipe.learningRate);
      const clips = readBatch(source, drawsAt(step));
      if (clips.wave.data.every((sample) => sample === 0)) {
        // With no variance at all, each normalisation multiplies the gradient by 1/√ε until it overflows.
        throw new InputError(`every clip of step ${step + 1} is digital silence; leave the silent files out`);
      }
      const result = await stepper.step(state, clips, { step, learningRate, weightDecay });
      if (!Number.isFinite(result.loss)) {
        throw new InputError(
          `training diverged at step ${step + 1}: the loss is ${result.loss}; lower the learning rate`,
        );
      }
      state = result.state;
      losses.push(result.loss);
      if (snapshots && (step + 1) % snapshots.every === 0) snapshots.take(modelAt(state, start));

      const now = performance.now();
      const recent = losses.slice(-STEPS_IN_SHOWN_LOSS);
      const clipsPerSecond = (1000 * batch * (step + 1 - firstStep)) / (now - began);
      hooks.onProgress?.({
        task: "Training",
        done: step + 1,
        total: steps,
        loss: average(recent),
        clipsPerSecond,
      });

      if (checkpointPath && (now >= checkpointDue || step + 1 === steps || hooks.signal?.aborted)) {
        saveCheckpoint(checkpointPath, { state, losses });
        checkpointDue = now + Math.max(CHECKPOINT_GAP_MS, WORK_PER_CHECKPOINT * (performance.now() - now));
      }
      hooks.signal?.throwIfAborted();
    }
  });
  return { model: modelAt(state, start), losses };
}
