/** Writes any output folder's report again from its stored results. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../base/errors.js";
import { parseWith } from "../base/schema.js";
import { DEMO_FILE, writeDemoReport } from "../workflows/demo-report.js";
import { PROBE_FILE, writeProbeReport } from "../workflows/probe-report.js";
import { filesOf } from "../workflows/run-folder.js";
import { writeRunReport } from "../workflows/run-report.js";
import { SCAN_FILE, writeScanReport } from "../workflows/scan-report.js";
import { pathSchema } from "../workflows/settings.js";
import { STEALTH_FILE, writeStealthReport } from "../workflows/stealth.js";
import { STUDY_FILE } from "./folder.js";
import { writeStudyReport } from "./study-report.js";

const reportOptionsSchema = z.strictObject({ folder: pathSchema });

export type ReportOptions = z.input<typeof reportOptionsSchema>;

export async function report(given: ReportOptions): Promise<{ report: string }> {
  const { folder } = parseWith(reportOptionsSchema, given);
  if (existsSync(join(folder, STUDY_FILE))) return writeStudyReport(folder);
  if (existsSync(filesOf(folder).record)) return { report: await writeRunReport(folder) };
  if (existsSync(join(folder, DEMO_FILE))) return { report: await writeDemoReport(folder) };
  if (existsSync(join(folder, STEALTH_FILE))) return { report: await writeStealthReport(folder) };
  if (existsSync(join(folder, SCAN_FILE))) return { report: await writeScanReport(folder) };
  if (existsSync(join(folder, PROBE_FILE))) return { report: await writeProbeReport(folder) };
  throw new InputError(`${folder} is not the output folder of a run, demo, study, stealth, scan or probe command`);
}
