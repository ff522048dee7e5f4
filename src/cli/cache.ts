import type { Command } from "commander";
import { textTable } from "../report/format.js";
import { type Cache, type CacheOptions, cache, cacheOptionsSchema } from "../workflows/cache.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

function describe({ folder, parts }: Cache): string {
  const rows = parts.map(({ part, bytes }) => [part, (bytes / 1e6).toFixed(1)]);
  return `${folder}\n\n${textTable([["Part", "MB"], ...rows])}`;
}

export function define(command: Command): void {
  addFlags(command, cacheOptionsSchema)
    .addHelpText("after", "\nSet PADDINGBACK_CACHE to keep it elsewhere.")
    .addHelpText("after", examples("cache", "cache --clear decoded"))
    .action((flags: CacheOptions) => perform(flags, cache, describe));
}
