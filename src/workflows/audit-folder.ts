/** Where an audit's report goes. Unless the user names a folder it is in the cache, so an audit leaves nothing behind. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { digest } from "../base/digest.js";
import { InputError } from "../base/errors.js";
import { isInside } from "../base/files.js";
import { readStored } from "../base/schema.js";
import { cacheFolder } from "../corpus/cache.js";
import { placeOf } from "../corpus/source.js";
import { contentsOf } from "./run-folder.js";
import { pathSchema } from "./settings.js";

export const auditOutSchema = pathSchema.optional().describe("a folder for the report (default: one in the cache)");

export function refuseInsideCorpus(output: string | undefined, data: string): void {
  if (output !== undefined && isInside(output, placeOf(data)))
    throw new InputError(`${output} is inside the corpus, which is never changed`);
}

/** Before the work, as far as can be known then. */
export function refuseOccupied(out: string | undefined, file: string): void {
  if (out !== undefined && contentsOf(out).length > 0 && !existsSync(join(out, file)))
    throw new InputError(`${out} holds other files; choose another output folder`);
}

/** `inputs` identifies what was audited. Store it in `file` under that name. */
export function auditFolder(out: string | undefined, file: string, inputs: string): string {
  if (out === undefined) return join(cacheFolder("audits"), digest(file + inputs).slice(0, 16));
  const earlier = join(out, file);
  refuseOccupied(out, file);
  if (existsSync(earlier) && readStored(earlier, z.object({ inputs: z.string() })).inputs !== inputs)
    throw new InputError(`${out} holds the audit of other inputs; choose another output folder`);
  return out;
}
