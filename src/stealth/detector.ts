/** Samples from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

export interface Detection {
  /** How much each window looks like speech, from 0 to 1. */
  trace: number[];
  window: number;
  speech: Span[];
}

/** A voice activity detector. No state is carried from one clip to another. */
export interface Detector {
  detect(clips: readonly Float32Array[]): Promise<Detection[]>;
  release(): Promise<void>;
}
