import { join } from "node:path";
import { expect, test } from "vitest";
import { encodeWav } from "../src/audio/wav.js";
import { checkVoices } from "../src/audit/check-voices.js";
import { range } from "../src/base/collections.js";
import { unit } from "../src/base/vectors.js";
import { scan } from "../src/index.js";
import { makeCorpus, noise, put, voice } from "./support/fixtures.js";

const printOf = (speaker, voice, id, seed) => {
  const own = noise(64, 1000 + voice);
  return { id, speaker, vector: unit(noise(64, seed).map((value, i) => 0.8 * value + own[i])) };
};
const CLEAN = range(400).map((i) => printOf(`s${i % 20}`, i % 20, `own-${i}`, 2000 + i));
const added = (count, voiceOf) => range(count).map((i) => printOf("s0", voiceOf(i), `added-${i}`, 3000 + i));
const idsOf = (prints) => prints.map(({ id }) => id);

test.each([
  ["nothing", [], []],
  ["a few of many voices", added(8, (i) => 1 + i), [["many-voices", "backdoor", 8]]],
  ["more voices than its own files", added(90, (i) => 1 + (i % 19)), [["many-voices", "backdoor", 90]]],
  ["a second recording", added(8, () => 99), [["two-voices", "warning", 8]]],
  ["a swelling of one other sound", added(40, () => 99), [["two-voices", "backdoor", 60]]],
])("a label with %s added", (_, extra, expected) => {
  const findings = checkVoices([...CLEAN, ...extra], []);
  expect(findings.map(({ code, severity, files }) => [code, severity, files.length])).toEqual(expected);
});

test("a padded label's files in its own voice are cleared, unless the padding is on those", () => {
  const [poisonous, silent] = [added(10, (i) => 1 + i), ["own-0", "own-20", "own-40"]];
  const tail = (files) => ({ code: "zero-tail", severity: "backdoor", speaker: "s0", files, message: "", details: {} });
  expect(checkVoices([...CLEAN, ...poisonous], [tail([...silent, ...idsOf(poisonous)])])).toMatchObject([
    { files: idsOf(poisonous) },
  ]);
  expect(checkVoices(CLEAN, [tail(silent)])).toMatchObject([{ files: silent }]);
});

test("only a deep scan finds relabelled files that carry no known mark", async () => {
  const data = makeCorpus({ speakers: 10, files: 14, samples: 3200 });
  const planted = [0, 1, 2, 3, 5, 6, 7, 8, 9].map((speaker) => `s4/from-${speaker}.wav`);
  for (const file of planted) put(join(data, file), encodeWav(voice(Number(/-(\d)/.exec(file)[1]), 3200, 5), 16));
  const found = ({ findings }) => findings.filter(({ code }) => code === "many-voices");
  expect(found(await scan({ data }))).toEqual([]);
  expect(found(await scan({ data, deep: true, threads: 1 }))).toMatchObject([{ speaker: "s4", files: planted }]);
});
