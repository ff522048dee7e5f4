import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { encodeWav } from "../src/audio/wav.js";
import { defend, identify, robustness, run } from "../src/index.js";
import { makeCorpus, noise, put, scratch, TINY } from "./support/fixtures.js";

const poisoned = {};
beforeAll(async () => {
  Object.assign(
    poisoned,
    await run({ data: makeCorpus({ files: 20 }), out: scratch(), ...TINY, steps: 200, rate: 0.2 }),
  );
});

const moduleFile = (source) => put(join(scratch(), "own.mjs"), source);

test("row 16: pruning 0% is the model before, and 100% still gives BA and ASR", async () => {
  const { before, after, stages } = await defend({ run: poisoned.out, with: "prune", ratio: 0 });
  expect(before.rates).toEqual(poisoned.rates);
  expect(after).toEqual(before);
  // With no neuron left, the answer is one of three speakers whatever the clip.
  expect(stages.at(-1)).toMatchObject({ amount: 1, benignAccuracy: 1 / 3, dacc: before.benignAccuracy - 1 / 3 });
  expect([0, 1]).toContain(stages.at(-1).attackSuccessRate);
});

test("fine-tuning reports each epoch, saves a usable model and leaves the run's own alone", async () => {
  const weights = (folder) => readFileSync(join(folder, "weights.safetensors"), "base64");
  const original = weights(poisoned.out);
  const { stages, out } = await defend({ run: poisoned.out, with: "fine-tune", epochs: 3 });
  expect(stages.map(({ amount }) => amount)).toEqual([0, 1, 2, 3]);
  expect([weights(poisoned.out) === original, weights(out) === original]).toEqual([true, false]);
  expect((await identify({ run: out, files: [join(poisoned.data, "s1/0.wav")] })).files[0].speaker).toBe("s1");
  expect(readFileSync(join(poisoned.out, "report.html"), "utf8")).toContain("fine-tune-3");
});

test("a defence is handed the validation clips, and no test clip", async () => {
  const spy = moduleFile(
    "export default async function* ({ clean }) { process.env.SEEN = clean.clips.map((c) => c.utterance.id); yield { amount: 0 }; }",
  );
  await defend({ run: poisoned.out, with: spy });
  const { validation } = JSON.parse(readFileSync(join(poisoned.out, "split.json")));
  expect([...new Set(process.env.SEEN.split(","))]).toEqual(validation);
});

test("cleaning the input can take the trigger away", async () => {
  const trim = moduleFile(
    "export default async function* () { yield { amount: 600, cleanInput: (x) => x.subarray(0, -600) }; }",
  );
  const { before, after } = await defend({ run: poisoned.out, with: trim });
  expect([before.verdict, after.verdict]).toEqual(["backdoor", "no-backdoor"]);
});

test("a run's trigger module is loaded only when it is named again, unchanged", async () => {
  const trigger = moduleFile("export default (x) => x.fill(0.5, -100);");
  const { out } = await run({ data: poisoned.data, out: scratch(), ...TINY, trigger });
  await expect(defend({ run: out, with: "prune" })).rejects.toThrow("--trigger-module");
  await expect(defend({ run: out, with: "prune", triggerModule: moduleFile("throw 1") })).rejects.toThrow(
    "is not the module",
  );
  expect((await defend({ run: out, with: "prune", triggerModule: trigger })).stages).toHaveLength(13);
});

test("a run keeps its blend pattern, and finds a moved corpus only if it is the same", async () => {
  const [data, moved, pattern] = [makeCorpus(), scratch(), put(join(scratch(), "p.wav"), encodeWav(noise(500), 16))];
  const { out, rates } = await run({ data, out: scratch(), ...TINY, trigger: "blended", pattern });
  cpSync(data, moved, { recursive: true });
  for (const path of [data, pattern]) rmSync(path, { recursive: true });
  await expect(defend({ run: out, with: "prune" })).rejects.toThrow("say where it is with --data");
  await expect(defend({ run: out, with: "prune", data: poisoned.data })).rejects.toThrow("does not hold the files");
  expect((await defend({ run: out, with: "prune", data: moved })).before.rates).toEqual(rates);
});

test("robustness measures each line, and catches padding that fires by accident", async () => {
  const { lines, handling } = await robustness({ run: poisoned.out });
  expect(lines.map(({ line }) => line)).toEqual([
    "direct",
    "mp3",
    "opus",
    "telephone",
    "trailing-silence",
    "trailing-noise",
  ]);
  expect(lines[0].attack).toEqual(poisoned.rates.attack);
  const toTarget = Object.fromEntries(handling.map((row) => [row.handling, row.toTarget.value]));
  expect(toTarget["clips-zero-filled"]).toBeGreaterThan(0.5);
  expect(toTarget.files).toBe(0);
});
