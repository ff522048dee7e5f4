import { z } from "zod";
import { keysOf } from "../base/collections.js";
import { LAYOUTS } from "../corpus/listing.js";
import { responseSchema } from "./response.js";

export const findingSchema = z.object({
  code: z.enum([
    "zero-tail",
    "wrap-tail",
    "repeat-tail",
    "shared-pattern",
    "outsized-speaker",
    "duplicates",
    "unreadable",
    "unmatched",
    "many-voices",
    "two-voices",
    "collapse",
    "drift",
  ]),
  severity: z.enum(["backdoor", "warning", "info"]),
  /** Null where it concerns no one speaker. */
  speaker: z.string().nullable(),
  files: z.array(z.string()),
  message: z.string(),
  /** From a probe: the trigger that did it. */
  trigger: z.string().optional(),
  /** The measurements behind the message. */
  details: z.record(z.string(), z.number()).default({}),
});

export type Finding = z.output<typeof findingSchema>;

export const scanResultSchema = z.object({
  verdict: z.enum(["backdoor", "none-found"]),
  deep: z.boolean().default(false),
  findings: z.array(findingSchema),
  /** The fingerprint covers each readable file's id and samples. */
  corpus: z.object({
    path: z.string(),
    layout: z.enum(keysOf(LAYOUTS)),
    speakers: z.int(),
    files: z.int(),
    hours: z.number(),
    fingerprint: z.string(),
  }),
});

export type ScanResult = z.output<typeof scanResultSchema>;

export const probeResultSchema = z.object({
  verdict: z.enum([...scanResultSchema.shape.verdict.options, "could-not-tell"]),
  findings: z.array(findingSchema),
  model: z.object({
    path: z.string(),
    sha256: z.string(),
    feeding: z.string(),
    output: z.string(),
    kind: z.string(),
    cleanAccuracy: z.number(),
  }),
  corpus: z.object({ speakers: z.int(), clips: z.int(), seconds: z.number(), fingerprint: z.string() }),
  screened: z.array(responseSchema),
});

export type ProbeResult = z.output<typeof probeResultSchema>;
