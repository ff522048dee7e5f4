/** Is this corpus poisoned? */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import type { ScanResult } from "../audit/finding.js";
import { scanCorpus } from "../audit/scan-corpus.js";
import { InputError } from "../base/errors.js";
import { isInside, writeAtomically } from "../base/files.js";
import type { Hooks } from "../base/progress.js";
import { parseWith, readStored } from "../base/schema.js";
import { type Listing, listFolders } from "../corpus/folders.js";
import { storeFolder } from "../corpus/store.js";
import { describeListing } from "../report/corpus-text.js";
import { csvOf } from "../report/table-formats.js";
import { contentsOf } from "./run-folder.js";
import { SCAN_FILE, storedScanSchema, storeScan, writeScanReport } from "./scan-report.js";
import { computeSchema, pathSchema, runOptionsSchema } from "./settings.js";

export const scanOptionsSchema = z.strictObject({
  data: runOptionsSchema.shape.data,
  out: pathSchema.optional().describe("a folder for the report (default: one in the cache)"),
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
  for (const output of [out, manifest]) {
    if (output !== undefined && isInside(output, data))
      throw new InputError(`${output} is inside the corpus, which is never changed`);
  }
  if (out !== undefined && contentsOf(out).length > 0 && !existsSync(join(out, SCAN_FILE))) {
    throw new InputError(`${out} is not empty and holds no scan; choose another output folder`);
  }
  hooks.onNote?.(
    describeListing({
      layout: listing.layout,
      speakers: new Set(listing.files.map(({ speaker }) => speaker)).size,
      files: listing.files.length,
    }),
  );

  const result = await scanCorpus(resolve(data), listing, { ...hooks, threads });
  const folder = out ?? join(storeFolder(), "scans", result.corpus.fingerprint.slice(0, 16));
  const earlier = join(folder, SCAN_FILE);
  if (existsSync(earlier) && readStored(earlier, storedScanSchema).corpus.fingerprint !== result.corpus.fingerprint) {
    throw new InputError(`${folder} holds the scan of another corpus; choose another output folder`);
  }
  const paths = new Map(listing.files.map(({ id, path }) => [id, path]));
  await storeScan(folder, result, (id) => paths.get(id) ?? id);
  if (manifest) writeManifest(manifest, listing, result);
  return { ...result, report: await writeScanReport(folder) };
}
