import type { Tensor } from "../graph/tensor.js";
import type { Frames } from "./layers.js";
import type { Scope } from "./scope.js";

export interface Widths {
  channels: number;
  /** The layer that merges the blocks' outputs before pooling. */
  aggregation: number;
}

/** A speaker network, without its classifier. */
export interface Network {
  title: string;
  /** The shortest waveform it can score. */
  leastSamples: number;
  /** Samples per frame in its widest layers, which decide its memory use. */
  hop: number;
  /** A training step holds at least this many tensors of channels × batch × frames at once. */
  leastTensorsHeld: number;
  aggregationPerChannel: number;
  /** Whether training with 8-bit products was measured to keep its accuracy. */
  toleratesInt8: boolean;
  /** Keys of the layers that give its widths, and of the linear one that gives the embedding. */
  layers: Record<"first" | "aggregation" | "embedding", string>;
  /** [batch, samples] to frames. */
  frontEnd(scope: Scope, wave: Tensor, widths: Widths): Frames;
  /** Frames to one frame per clip. */
  embed(scope: Scope, features: Frames, widths: Widths): Frames;
}
