import { z } from "zod";

export const findingSchema = z.object({
  code: z.enum([
    "zero-tail",
    "wrap-tail",
    "repeat-tail",
    "shared-pattern",
    "outsized-speaker",
    "duplicates",
    "unreadable",
    "unsupported",
  ]),
  severity: z.enum(["backdoor", "warning", "info"]),
  /** Null where it concerns no one speaker. */
  speaker: z.string().nullable(),
  files: z.array(z.string()),
  message: z.string(),
  /** The measurements behind the message. */
  details: z.record(z.string(), z.number()).default({}),
});

export type Finding = z.output<typeof findingSchema>;

export const scanResultSchema = z.object({
  verdict: z.enum(["backdoor", "none-found"]),
  findings: z.array(findingSchema),
  /** The fingerprint covers each readable file's id and samples. */
  corpus: z.object({
    path: z.string(),
    layout: z.string(),
    speakers: z.int(),
    files: z.int(),
    hours: z.number(),
    fingerprint: z.string(),
  }),
});

export type ScanResult = z.output<typeof scanResultSchema>;
