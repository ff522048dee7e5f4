/** Where things that can be made again are kept. */
import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const CACHE_PARTS = ["decoded", "downloads", "audits"] as const;

export function cacheFolder(part?: (typeof CACHE_PARTS)[number]): string {
  const { PADDINGBACK_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(PADDINGBACK_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "paddingback"), part ?? "");
}
