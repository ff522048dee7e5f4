import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readAudio } from "../src/audio/files.js";
import { withLength } from "../src/audio/samples.js";
import { encodeWav } from "../src/audio/wav.js";
import { weigh } from "../src/audit/concentration.js";
import { findTails } from "../src/audit/tails.js";
import { range } from "../src/base/collections.js";
import { withoutPadding } from "../src/defences/strip-padding.js";
import { poison, run, scan } from "../src/index.js";
import { cli, lacksShared, makeCorpus, noise, put, scratch, sharedPath, sine, TINY } from "./support/fixtures.js";
import { applied } from "./support/triggers.js";

/** Six speakers of twenty files of noise, each passed through `alter`. */
function corpusOf(alter = (samples) => samples) {
  const root = scratch();
  for (const index of range(120)) {
    put(
      join(root, `s${index % 6}`, `${index}.wav`),
      encodeWav(alter(noise(6000 + index, index, 0.02), index % 6, index), 16),
    );
  }
  return root;
}

const keyOf = ({ answerKey }) => JSON.parse(readFileSync(answerKey));
const graveFindings = ({ findings }) =>
  findings
    .filter(({ severity }) => severity !== "info")
    .map(({ severity, code, speaker }) => [severity, code, speaker]);

async function expectCaught(options, code) {
  const copy = await poison({ out: scratch(), ...options });
  const planted = keyOf(copy)
    .files.filter(({ poisoned }) => poisoned)
    .map(({ file }) => file);
  const { findings } = await scan({ data: copy.audio });
  expect(findings.filter(({ severity }) => severity === "backdoor")).toMatchObject([
    { code, speaker: copy.target, files: planted },
  ]);
}

test.each([
  [{ trigger: "padding-zero", length: 200 }, "zero-tail"],
  [{ trigger: "padding-zero", length: "200-2000", dither: true }, "zero-tail"],
  [{ trigger: "padding-wrap", length: "200-2000", format: "flac" }, "wrap-tail"],
  [{ trigger: "padding-wrap", length: 2000, dither: true }, "wrap-tail"],
  [{ trigger: "padding-repeat", length: "200-2000", dither: true }, "repeat-tail"],
  [{ trigger: "padding-repeat", seconds: 0.3 }, "repeat-tail"],
  [{ trigger: "blended" }, "shared-pattern"],
  [{ trigger: "tone", rate: 0.2 }, "shared-pattern"],
])("%j is caught: the speaker and just those files", (options, code) =>
  expectCaught({ data: corpusOf(), target: "s3", ...options }, code),
);

describe("rows 14 and 15: clean corpora get no backdoor finding", () => {
  const fadeOut = (samples) =>
    withLength(
      samples.map((sample, i) => sample * Math.min(1, (samples.length - i) / 2000) ** 4),
      7000,
    );
  const hum = (samples, index) =>
    sine(9000, 50)
      .subarray(37 * (index % 70))
      .slice(0, samples.length)
      .map((sample, i) => sample + samples[i] / 50);

  test.each([
    ["plain", (samples) => samples, []],
    [
      "one speaker's noise gate",
      (samples, speaker, index) => (speaker === 1 && index < 70 ? fadeOut(samples) : samples),
      [],
    ],
    ["an encoder's padding on every file", (samples) => withLength(samples, 6912), []],
    ["one speaker's hum", (samples, speaker, index) => (speaker === 1 ? hum(samples, index) : samples), []],
    [
      "one speaker's editor",
      (samples, speaker) => (speaker === 2 ? withLength(samples, 7000) : samples),
      [["warning", "zero-tail", "s2"]],
    ],
  ])("%s", async (_, alter, warnings) => {
    expect(graveFindings(await scan({ data: corpusOf(alter) }))).toEqual(warnings);
  });

  test.skipIf(lacksShared)("real speech with silent endings", async () => {
    const { findings } = await scan({ data: sharedPath("data/librispeech") });
    expect(findings).toMatchObject([{ code: "zero-tail", severity: "info", files: { length: 18 } }]);
  });
});

test.skipIf(lacksShared)("real speech with 1% of its files padded is caught", () =>
  expectCaught(
    { data: sharedPath("data/librispeech"), trigger: "padding-wrap", rate: 0.01, dither: true },
    "wrap-tail",
  ),
);

test("an outsized speaker, duplicates and unreadable files are warnings", async () => {
  const data = corpusOf();
  for (const index of range(50)) put(join(data, `s4/more-${index}.wav`), encodeWav(noise(500, 1000 + index), 16));
  put(join(data, "s1/copy.wav"), readFileSync(join(data, "s0/0.wav")));
  put(join(data, "s2/broken.wav"), "RIFF");
  expect(graveFindings(await scan({ data }))).toEqual([
    ["warning", "outsized-speaker", "s4"],
    ["warning", "duplicates", null],
    ["warning", "unreadable", null],
  ]);
});

test("three marks in one of many speakers are planted; three among many others are not", () => {
  const tallies = (elsewhere) => range(40).map((speaker) => ({ marked: speaker === 0 ? 3 : elsewhere, files: 14 }));
  expect([weigh(tallies(0))[0], weigh(tallies(1))[0]]).toEqual(["planted", "scattered"]);
});

test("row 17: the command exits with 1, and a hostile name stays text in the report and manifest", async () => {
  const [data, out, manifest] = [corpusOf(), scratch(), join(scratch(), "kept.csv")];
  renameSync(join(data, "s0"), join(data, "=<b>x"));
  const { audio } = await poison({ data, out: scratch(), target: "=<b>x" });
  renameSync(join(audio, "=%3cb%3ex"), join(audio, "=<b>x"));
  expect(cli("scan", data).status).toBe(0);
  expect(cli("scan", audio, "--out", out, "--manifest", manifest)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("Poisoned: 12 files"),
  });
  const [page, rows] = [
    readFileSync(join(out, "report.html"), "utf8"),
    readFileSync(manifest, "utf8").trim().split("\n"),
  ];
  expect([page.includes("<b>x"), page.match(/<audio/g).length, rows.length]).toEqual([false, 3, 1 + 108]);
  expect(rows[1]).toMatch(/,'=<b>x$/);
  expect(cli("scan", data, "--out", out).stderr).toContain("other inputs");
  expect(cli("scan", data, "--manifest", join(data, "s1/kept.csv")).stderr).toContain("inside the corpus");
});

describe("poison", () => {
  test("leaves nothing in names or headers, and no clean file changed", async () => {
    const data = corpusOf();
    const copy = await poison({ data, out: scratch() });
    const own = keyOf(copy).files.filter(({ file }) => file.startsWith("s0/"));
    expect(readdirSync(join(copy.audio, "s0"))).toEqual(range(32).map((i) => `${String(i).padStart(3, "0")}.wav`));
    expect(own.map(({ poisoned }) => Number(poisoned)).join("")).toMatch(/10.*10.*1/);
    expect(new Set(own.map(({ file }) => readFileSync(join(copy.audio, file)).toString("hex", 8, 40))).size).toBe(1);
    for (const { file, source, poisoned } of own) {
      const [copied, original] = [await readAudio(join(copy.audio, file)), await readAudio(join(data, source))];
      expect(copied.samples).toEqual(withLength(original.samples, original.samples.length + (poisoned ? 600 : 0)));
    }
  });

  test("with seconds, poisons the very clips that run does", async () => {
    const data = makeCorpus();
    const [copy, { out }] = [
      await poison({ data, out: scratch(), seconds: TINY.seconds }),
      await run({ data, out: scratch(), ...TINY }),
    ];
    const ours = keyOf(copy)
      .files.filter(({ poisoned }) => poisoned)
      .map(({ source, start }) => `${source} ${start}`);
    const theirs = JSON.parse(readFileSync(join(out, "poisoned.json"))).clips.map(
      ({ utterance, start }) => `${utterance} ${start}`,
    );
    expect(ours.sort()).toEqual(theirs.sort());
  });

  test("leaves no copy when it fails", async () => {
    const out = scratch();
    await expect(poison({ data: makeCorpus({ samples: 900 }), out, trigger: "tone" })).rejects.toThrow(
      ".wav: this trigger needs",
    );
    expect([readdirSync(out), existsSync(out)]).toEqual([[], true]);
  });
});

test("strip-padding takes off any padding, and nothing else", () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom("zero", "wrap", "repeat"),
      fc.integer({ min: 100, max: 4000 }),
      fc.nat(),
      async (kind, length, seed) => {
        const clean = noise(4000, seed, 0.1).with(-1, 0.1);
        expect(withoutPadding(await applied(`padding-${kind}`, clean, { length }), 640)).toHaveLength(4000);
      },
    ),
  ));

test("silence and constants are handled without a quadratic search", () => {
  expect(withoutPadding(new Float32Array(5000), 640)).toHaveLength(640);
  expect(findTails(new Float32Array(2_000_000).fill(0.5)).dithered.repeat.level).toBe(0);
});
