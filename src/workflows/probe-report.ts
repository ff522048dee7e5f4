/** A probe's report, from its stored result. */

import { join } from "node:path";
import { probeResultSchema } from "../audit/finding.js";
import { readStored } from "../base/schema.js";
import { probeSections } from "../report/sections/probe.js";
import { exampleSections } from "./examples.js";
import { publish } from "./publish.js";

export const PROBE_FILE = "probe.json";

export async function writeProbeReport(out: string): Promise<string> {
  const result = readStored(join(out, PROBE_FILE), probeResultSchema);
  return publish(out, {
    title: "Does this model hide a backdoor?",
    subtitle: result.model.path,
    sections: probeSections(result, await exampleSections(out)),
  });
}
