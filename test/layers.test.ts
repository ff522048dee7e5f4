import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { projectPath } from "./support/fixtures.js";

const ORDER = [
  "base",
  "audio",
  "graph",
  "corpus",
  "triggers",
  "poisoning",
  "models",
  "training",
  "stealth",
  "audit",
  "defences",
  "report",
  "workflows",
  "study",
  "cli",
];
const BLIND_TO_POISONING = ["training", "audit", "defences"];

test("a folder imports only from those before it", () => {
  const folders = readdirSync(projectPath("src")).filter((name) => !name.includes("."));
  expect(folders.toSorted()).toEqual(ORDER.toSorted());
  const faults = folders.flatMap((folder) =>
    readdirSync(projectPath("src", folder), { recursive: true })
      .filter((file) => file.endsWith(".ts"))
      .flatMap((file) => [...readFileSync(projectPath("src", folder, file), "utf8").matchAll(/"(?:\.\.\/)+(\w+)\//g)])
      .filter(
        ([, used]) =>
          ORDER.indexOf(used) > ORDER.indexOf(folder) || (used === "poisoning" && BLIND_TO_POISONING.includes(folder)),
      )
      .map(([, used]) => `${folder} imports ${used}`),
  );
  expect(faults).toEqual([]);
});
