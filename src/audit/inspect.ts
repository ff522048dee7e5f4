/** All that a scan needs from one file, so that its audio can be dropped at once. */
import { readRecording } from "../audio/files.js";
import { withLength } from "../audio/samples.js";
import { bytesOf } from "../base/collections.js";
import { digest } from "../base/digest.js";
import { InputError } from "../base/errors.js";
import type { FileJob } from "../base/workers.js";
import { boundsOf, type CorpusFile, type Segment } from "../corpus/listing.js";
import { findTails, type TailViews } from "./tails.js";

const EDGE_SAMPLES = 2048;

export interface Facts {
  seconds: number;
  sampleRate: number;
  hash: string;
  tails: TailViews;
}

export type Labelled = Pick<CorpusFile, "id" | "speaker">;
export type Inspected = Labelled & Facts;

/** The first and the last samples, each starting at the file's edge. */
export type Edges = Record<"start" | "end", Float32Array>;

export type Inspection = { facts: Facts; edges: Edges } | { damage: string };

export function inspectSamples(samples: Float32Array, sampleRate: number): Inspection {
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
}

function damageIn(error: unknown, prefix = ""): Inspection {
  if (error instanceof InputError) return { damage: prefix + error.message };
  throw error;
}

/** A file, with a segment or none for each utterance in it. */
interface Request {
  path: string;
  segments: (Segment | undefined)[];
}

/** At the file's own rate: resampling would blur the very edges that give padding away. */
async function inspect({ path, segments }: Request): Promise<Inspection[]> {
  try {
    const { samples, sampleRate } = await readRecording(path);
    const size = { length: samples.length, rate: sampleRate, sourceRate: sampleRate };
    return segments.map((segment) => {
      try {
        return inspectSamples(segment ? samples.subarray(...boundsOf(segment, size)) : samples, sampleRate);
      } catch (error) {
        return damageIn(error, `${path}: `);
      }
    });
  } catch (error) {
    return segments.map(() => damageIn(error));
  }
}

export const INSPECTION: FileJob<Inspection[], Request> = {
  task: "Scanning",
  perform: inspect,
  script: "#inspect-worker",
};
