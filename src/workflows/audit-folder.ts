/** Where an audit's report goes. Unless the user names a folder it is in the cache, so an audit leaves nothing behind. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { digest } from "../base/digest.js";
import { InputError } from "../base/errors.js";
import { readStored } from "../base/schema.js";
import { cacheFolder } from "../corpus/cache.js";
import { refuseOccupied } from "./output-folder.js";
import { pathSchema } from "./settings.js";

export const auditOutSchema = pathSchema.optional().describe("a folder for the report (default: one in the cache)");

/** `inputs` identifies what was audited. Store it in `file` under that name. */
export function auditFolder(out: string | undefined, file: string, inputs: string): string {
  if (out === undefined) return join(cacheFolder("audits"), digest(file + inputs).slice(0, 16));
  const earlier = join(out, file);
  refuseOccupied(out, file);
  if (existsSync(earlier) && readStored(earlier, z.object({ inputs: z.string() })).inputs !== inputs)
    throw new InputError(`${out} holds the audit of other inputs; choose another output folder`);
  return out;
}
