/** All that a scan needs from one file, so that its audio can be dropped at once. */
import { readRecording } from "../audio/files.js";
import { withLength } from "../audio/samples.js";
import { bytesOf } from "../base/collections.js";
import { digest } from "../base/digest.js";
import { InputError } from "../base/errors.js";
import type { FileJob } from "../base/workers.js";
import type { CorpusFile } from "../corpus/folders.js";
import { findTails, type TailViews } from "./tails.js";

const EDGE_SAMPLES = 2048;

export interface Facts {
  seconds: number;
  sampleRate: number;
  hash: string;
  tails: TailViews;
}

export type Inspected = CorpusFile & Facts;

/** The first and the last samples, each starting at the file's edge. */
export type Edges = Record<"start" | "end", Float32Array>;

export type Inspection = { facts: Facts; edges: Edges } | { damage: string };

/** At the file's own rate: resampling would blur the very edges that give padding away. */
async function inspect(path: string): Promise<Inspection> {
  try {
    const { samples, sampleRate } = await readRecording(path);
    return {
      facts: {
        seconds: samples.length / sampleRate,
        sampleRate,
        hash: digest(bytesOf(samples)),
        tails: findTails(samples),
      },
      edges: {
        start: withLength(samples, EDGE_SAMPLES),
        end: withLength(samples.slice(-EDGE_SAMPLES).reverse(), EDGE_SAMPLES),
      },
    };
  } catch (error) {
    if (error instanceof InputError) return { damage: error.message };
    throw error;
  }
}

export const INSPECTION: FileJob<Inspection> = { task: "Scanning", perform: inspect, script: "#inspect-worker" };
