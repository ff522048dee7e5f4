/** What long work tells its caller, and how the caller stops it. */

export interface Progress {
  /** What is being done, such as "Training". */
  task: string;
  done: number;
  total: number;
  /** Shown in place of "done/total" where those are not counts. */
  label?: string;
  loss?: number;
  clipsPerSecond?: number;
}

export interface Hooks {
  onProgress?: (progress: Progress) => void;
  /** Receives facts worth showing, such as what a corpus holds. */
  onNote?: (note: string) => void;
  /** Stops the work. Training saves a checkpoint first. */
  signal?: AbortSignal;
}

/** Hooks for one part of a larger job, whose tasks carry that part's name. */
export function hooksFor(part: string, hooks: Hooks): Hooks {
  return { ...hooks, onProgress: (progress) => hooks.onProgress?.({ ...progress, task: `${progress.task} ${part}` }) };
}
