/** Is this corpus poisoned? */

import { resolve } from "node:path";
import { z } from "zod";
import type { ScanResult } from "../audit/finding.js";
import { scanCorpus } from "../audit/scan-corpus.js";
import { writeAtomically } from "../base/files.js";
import type { Hooks } from "../base/progress.js";
import { parseWith } from "../base/schema.js";
import { type Listing, listFolders, speakersOf } from "../corpus/folders.js";
import { describeListing } from "../report/corpus-text.js";
import { csvOf } from "../report/table-formats.js";
import { auditFolder, auditOutSchema, refuseInsideCorpus } from "./audit-folder.js";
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
  threads: computeSchema.shape.threads,
});

export type ScanOptions = z.input<typeof scanOptionsSchema>;
export type Scan = ScanResult & { report: string };

function writeManifest(path: string, { files }: Listing, { findings }: ScanResult): void {
  const unfit = new Set(
    findings
      .filter(({ severity, code }) => severity === "backdoor" || code === "unreadable")
      .flatMap((finding) => finding.files),
  );
  writeAtomically(
    path,
    csvOf([["path", "speaker"], ...files.filter(({ id }) => !unfit.has(id)).map((file) => [file.path, file.speaker])]),
  );
}

export async function scan(given: ScanOptions, hooks: Hooks = {}): Promise<Scan> {
  const { data, out, manifest, threads } = parseWith(scanOptionsSchema, given);
  const listing = listFolders(data);
  for (const output of [out, manifest]) refuseInsideCorpus(output, data);
  hooks.onNote?.(
    describeListing({
      layout: listing.layout,
      speakers: speakersOf(listing.files).length,
      files: listing.files.length,
    }),
  );

  const result = await scanCorpus(resolve(data), listing, { ...hooks, threads });
  const folder = auditFolder(out, SCAN_FILE, result.corpus.fingerprint);
  const paths = new Map(listing.files.map(({ id, path }) => [id, path]));
  await storeScan(folder, result, (id) => paths.get(id) ?? id);
  if (manifest) writeManifest(manifest, listing, result);
  return { ...result, report: await writeScanReport(folder) };
}
