/** Locates, measures and clears the cache. */
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { total } from "../base/collections.js";
import { parseWith } from "../base/schema.js";
import { CACHE_PARTS, cacheFolder } from "../corpus/cache.js";

export const cacheOptionsSchema = z.strictObject({
  clear: z.array(z.enum(CACHE_PARTS)).optional().describe("delete these parts, while no run is using them"),
});

export type CacheOptions = z.input<typeof cacheOptionsSchema>;

export interface Cache {
  folder: string;
  /** After any clearing. */
  parts: { part: (typeof CACHE_PARTS)[number]; bytes: number }[];
}

function bytesBelow(folder: string): number {
  if (!existsSync(folder)) return 0;
  return total(
    readdirSync(folder, { withFileTypes: true }).map((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? bytesBelow(path) : (statSync(path, { throwIfNoEntry: false })?.size ?? 0);
    }),
  );
}

export async function cache(given: CacheOptions = {}): Promise<Cache> {
  const { clear = [] } = parseWith(cacheOptionsSchema, given);
  for (const part of clear) rmSync(cacheFolder(part), { recursive: true, force: true });
  return { folder: cacheFolder(), parts: CACHE_PARTS.map((part) => ({ part, bytes: bytesBelow(cacheFolder(part)) })) };
}
