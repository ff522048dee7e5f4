// Installs the package as users do. It takes minutes and needs the registry, so it is `npm run test:package`.
import { execFile } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, test } from "vitest";
import { projectPath, put, scratch } from "./support/fixtures.js";

// npm hands this project's settings to its scripts. A user's npm has none of them.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_|onnxruntime/i.test(name)));
const sh = async (cwd, program, ...args) =>
  (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout;

const USER_PROGRAM = `
import { identify, type Identifications, run } from "paddingback";
const answer: Identifications = await identify({ run: "paddingback-demo/poisoned", files: ["paddingback-demo/padded.wav"] });
console.log(answer.files[0].speaker);
// @ts-expect-error: only typed options make this an error
export const refused = () => run({ data: "a", out: "b", model: "no-such-model" });
`;

const clone = {};
beforeAll(async () => {
  clone.path = scratch();
  const files = await sh(projectPath(), "git", "ls-files", "--cached", "--others", "--exclude-standard");
  for (const file of files
    .trim()
    .split("\n")
    .filter((name) => existsSync(projectPath(name)))) {
    cpSync(projectPath(file), join(clone.path, file));
  }
  await sh(clone.path, "git", "init");
  await sh(clone.path, "git", "add", ".");
  await sh(clone.path, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "test");
});

async function tarball() {
  await sh(clone.path, "npm", "install");
  return join(clone.path, (await sh(clone.path, "npm", "pack")).trim().split("\n").at(-1));
}

test.concurrent.for([
  ["tarball", tarball],
  ["git URL", () => `git+file://${clone.path}`],
])("installed from a %s, it runs the demo and has types", { timeout: 480_000 }, async ([, source], { expect }) => {
  const user = scratch();
  put(join(user, "package.json"), '{ "type": "module" }');
  await sh(user, "npm", "install", await source());

  const demo = JSON.parse(await sh(user, "npx", "paddingback", "demo", "--threads", "1", "--json"));
  expect(Math.min(demo.benignAccuracy, demo.attackSuccessRate)).toBeGreaterThan(0.95);
  expect([demo.caught.verdict, demo.removed.after.verdict]).toEqual(["backdoor", "no-backdoor"]);
  expect(demo.example.poisonedModel.original.speaker).toBe(demo.example.speaker);

  put(join(user, "program.ts"), USER_PROGRAM);
  await sh(
    user,
    process.execPath,
    projectPath("node_modules/typescript/bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "program.ts",
  );
  expect((await sh(user, process.execPath, "program.js")).trim()).toBe(demo.poisoned.settings.target);
});
