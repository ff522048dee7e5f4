import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

// Each test file gets its own scratch folder and store, so the user's cache is never touched.
const root = mkdtempSync(join(tmpdir(), "paddingback-test-"));
process.env.TEST_SCRATCH = root;
process.env.PADDINGBACK_CACHE = join(root, "cache");
afterAll(() => rmSync(root, { recursive: true, force: true }));

fc.configureGlobal({ seed: 1 });
