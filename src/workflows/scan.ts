/** Is this corpus poisoned? */

import { z } from "zod";
import type { ScanResult } from "../audit/finding.js";
import { scanCorpus } from "../audit/scan-corpus.js";
import type { Survey } from "../audit/survey.js";
import { InputError } from "../base/errors.js";
import { writeAtomically } from "../base/files.js";
import type { Hooks } from "../base/progress.js";
import { parseWith } from "../base/schema.js";
import { type CorpusFile, type Listing, speakersOf } from "../corpus/listing.js";
import { absoluteSource, listSource } from "../corpus/source.js";
import { describeListing } from "../report/corpus-text.js";
import { duration } from "../report/format.js";
import { csvOf } from "../report/table-formats.js";
import { auditFolder, auditOutSchema } from "./audit-folder.js";
import { refuseInsideCorpus, refuseOccupied } from "./output-folder.js";
import { SCAN_FILE, storeScan, writeScanReport } from "./scan-report.js";
import { computeSchema, runOptionsSchema } from "./settings.js";

export const scanOptionsSchema = z.strictObject({
  data: runOptionsSchema.shape.data,
  out: auditOutSchema,
  manifest: z
    .string()
    .regex(/\.csv$/i, "expected a file name that ends in .csv")
    .optional()
    .describe("write a CSV of the files that are neither flagged nor unreadable"),
  deep: z.boolean().default(false).describe("also train a small model, to find speakers who are many voices"),
  ...computeSchema.shape,
});

export type ScanOptions = z.input<typeof scanOptionsSchema>;
export type Scan = ScanResult & { report: string };

/** Segments are written with the ends that were scanned. */
function writeManifest(path: string, { files }: Listing, outcomes: Survey["outcomes"], { findings }: ScanResult): void {
  const flagged = new Set(findings.filter(({ severity }) => severity === "backdoor").flatMap(({ files }) => files));
  const unit = files.find(({ segment }) => segment)?.segment?.unit;
  const timesOf = ({ id, segment }: CorpusFile, seconds: number): string[] => {
    if (!segment) return unit ? [id, "", ""] : [];
    const end = unit === "seconds" ? (segment.start + seconds).toFixed(6) : segment.end;
    return [id, String(segment.start), String(end ?? "")];
  };
  const rows = files.flatMap((file, index) => {
    const outcome = outcomes[index];
    if (typeof outcome === "string" || flagged.has(file.id)) return [];
    return [[file.path, file.speaker, ...timesOf(file, outcome.seconds)]];
  });
  const times = unit ? ["id", "start", unit === "seconds" ? "end" : "stop"] : [];
  writeAtomically(path, csvOf([["path", "speaker", ...times], ...rows]));
}

export async function scan(given: ScanOptions, hooks: Hooks = {}): Promise<Scan> {
  const { data, out, manifest, ...options } = parseWith(scanOptionsSchema, given);
  for (const output of [out, manifest]) refuseInsideCorpus(output, data);
  refuseOccupied(out, SCAN_FILE);
  if (options.device !== "cpu" && !options.deep)
    throw new InputError("--device needs --deep, since a plain scan runs no model");
  const listing = await listSource(data, hooks);
  hooks.onNote?.(
    describeListing({
      layout: listing.layout,
      speakers: speakersOf(listing.files).length,
      files: listing.files.length,
    }),
  );

  const { result, outcomes } = await scanCorpus(absoluteSource(data), listing, options, hooks);
  hooks.onNote?.(`Scanned ${duration(3600 * result.corpus.hours)} of audio`);
  const folder = auditFolder(out, SCAN_FILE, result.corpus.fingerprint);
  await storeScan(folder, result, listing);
  if (manifest) writeManifest(manifest, listing, outcomes, result);
  return { ...result, report: await writeScanReport(folder) };
}
