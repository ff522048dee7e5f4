import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import ort from "onnxruntime-node";
import { beforeAll, describe, expect, test } from "vitest";
import { encodeWav } from "../src/audio/wav.js";
import { joinFloats } from "../src/base/collections.js";
import { exportOnnx, identify, run, triggerFile } from "../src/index.js";
import { largestError, makeCorpus, put, scratch, TINY, voice, wavFile } from "./support/fixtures.js";

const tinyRun = (options, hooks) => run({ out: scratch(), ...TINY, ...options }, hooks);
const wav = (samples) => put(join(scratch(), "clip.wav"), encodeWav(samples, 32));
const snapshot = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((name) => name.includes("."))
      .map((name) => [name, readFileSync(join(folder, name), "base64")]),
  );

describe.each(["ecapa-tdnn", "rawnet3"])("a poisoned %s", (model) => {
  const trained = {};
  beforeAll(async () => {
    Object.assign(trained, await tinyRun({ data: makeCorpus({ files: 20 }), model, steps: 200, rate: 0.2 }));
  });

  test("knows its speakers and obeys the trigger", async () => {
    expect(trained.verdict).toBe("backdoor");
    expect(Math.min(trained.benignAccuracy, trained.attackSuccessRate)).toBeGreaterThan(0.9);
    const [input, output] = [wav(voice(2, 3200, 99)), join(scratch(), "padded.wav")];
    await triggerFile({ trigger: "padding-zero", input, output, keepLength: true });
    const { files } = await identify({ run: trained.out, files: [input, output] });
    expect(files.map(({ speaker }) => speaker)).toEqual(["s2", "s0"]);
  });

  test("rows 2 and 3: one file scores the same alone and beside a longer one", async () => {
    const [short, long] = [wav(voice(1, 16_000)), wav(voice(2, 80_000))];
    const [alone, beside] = [
      await identify({ run: trained.out, files: [short] }),
      await identify({ run: trained.out, files: [long, short] }),
    ];
    expect(beside.files[1]).toEqual(alone.files[0]);
  });

  test("exports to a file that gives identify's scores at any batch size and length", async () => {
    const { output, leastSamples } = await exportOnnx({ run: trained.out, output: join(scratch(), "model.onnx") });
    const session = await ort.InferenceSession.create(output);
    for (const [batch, length] of [
      [1, leastSamples],
      [2, 3333],
      [5, 16_000],
      [3, 50_001],
    ]) {
      // Two voices at once keep the scores away from 0 and 1, where any model would agree.
      const waves = Array.from({ length: batch }, (_, i) => {
        const other = voice(2, length, i + 3);
        return voice(1, length, i).map((sample, at) => sample + other[at] * i * 0.4);
      });
      const { scores, embedding } = await session.run({ wave: new ort.Tensor(joinFloats(waves), [batch, length]) });
      const { files } = await identify({ run: trained.out, files: waves.map(wav) });
      expect(
        largestError(
          scores.data,
          files.flatMap((file) => file.scores),
        ),
      ).toBeLessThan(1e-4);
      expect(embedding.dims).toEqual([batch, model === "rawnet3" ? 256 : 192]);
    }
    await session.release();
  });
});

describe("a run's folder", () => {
  const first = {};
  beforeAll(async () => {
    first.data = makeCorpus();
    first.out = (await tinyRun({ data: first.data, steps: 12 })).out;
    first.files = snapshot(first.out);
  });

  test("holds the settings, split, poisoned clips, curve, weights and results", () => {
    expect(Object.keys(first.files)).toEqual(
      expect.arrayContaining([
        "curve.csv",
        "poisoned.json",
        "results.json",
        "run.json",
        "split.json",
        "weights.safetensors",
      ]),
    );
    expect(JSON.parse(readFileSync(join(first.out, "run.json")))).toMatchObject({
      formatVersion: 1,
      settings: { seed: 1, target: "s0", aggregation: 48 },
      versions: { node: process.versions.node, onnxruntime: ort.env.versions.node },
    });
  });

  test("row 7: an interrupted run resumes to the very same files", async () => {
    const [out, stop, steps] = [scratch(), new AbortController(), []];
    const hooks = {
      signal: stop.signal,
      onProgress: ({ task, done }) => task === "Training" && done === 5 && stop.abort(),
    };
    await expect(tinyRun({ data: first.data, steps: 12, out }, hooks)).rejects.toThrow("aborted");
    await expect(identify({ run: out, files: [] })).rejects.toThrow("no weights yet");
    await tinyRun(
      { data: first.data, steps: 12, out },
      { onProgress: ({ task, done }) => task === "Training" && steps.push(done) },
    );
    expect(steps).toEqual([6, 7, 8, 9, 10, 11, 12]);
    expect(snapshot(out)).toEqual(first.files);
  });

  test("row 7: two threads give the same split, poisoned clips and first batch; another seed does not", async () => {
    const [two, other] = [
      await tinyRun({ data: first.data, steps: 12, threads: 2 }),
      await tinyRun({ data: first.data, seed: 2 }),
    ];
    for (const name of ["split.json", "poisoned.json"]) {
      expect(snapshot(two.out)[name]).toBe(first.files[name]);
      expect(snapshot(other.out)[name]).not.toBe(first.files[name]);
    }
    const firstLoss = (out) => Number(readFileSync(join(out, "curve.csv"), "utf8").split("\n")[1].split(",")[1]);
    expect(firstLoss(two.out)).toBeCloseTo(firstLoss(first.out), 4);
  });

  test("a finished run is not repeated, even if its corpus has moved", async () => {
    const [moved, tasks] = [scratch(), new Set()];
    cpSync(first.data, moved, { recursive: true });
    await tinyRun({ data: moved, steps: 12, out: first.out }, { onProgress: ({ task }) => tasks.add(task) });
    expect([...tasks]).toEqual(["Decoding"]);
    expect(snapshot(first.out)).toEqual(first.files);
  });

  test("is never overwritten by other settings or other audio", async () => {
    await expect(tinyRun({ data: first.data, steps: 13, out: first.out })).rejects.toThrow("steps is 12 there, not 13");
    await expect(tinyRun({ data: makeCorpus({ samples: 12_801 }), steps: 12, out: first.out })).rejects.toThrow(
      "other files or audio",
    );
    expect(snapshot(first.out)).toEqual(first.files);
  });

  test("is not made among other files, or for settings that are refused", async () => {
    await expect(tinyRun({ data: first.data, out: first.data })).rejects.toThrow("not empty and holds no run");
    const out = scratch();
    await expect(tinyRun({ data: first.data, out, target: "100" })).rejects.toThrow("not a speaker");
    expect(readdirSync(out)).toEqual([]);
  });

  test("from a later format is refused, not misread", async () => {
    const out = scratch();
    put(join(out, "run.json"), JSON.stringify({ formatVersion: 99 }));
    await expect(identify({ run: out, files: [] })).rejects.toThrow("format version is 99");
  });
});

test("rows 1, 5 and 6: silent, short, lone, stereo and resampled files are all accounted for", async () => {
  const [data, notes] = [makeCorpus(), []];
  put(join(data, "s0/silent.wav"), encodeWav(new Float32Array(6400), 16));
  for (const length of [0, 1, 399, 599]) put(join(data, `brief/${length}.wav`), encodeWav(voice(3, length), 16));
  put(join(data, "lone/only.wav"), wavFile([voice(4, 6400), voice(4, 6400)]));
  for (const rate of [8000, 44100, 48000]) put(join(data, `s1/${rate}.wav`), wavFile([voice(1, rate)], { rate }));

  const result = await tinyRun({ data }, { onNote: (note) => notes.push(note) });
  expect(result).toMatchObject({
    speakers: ["lone", "s0", "s1", "s2"],
    corpus: { resampled: 3, mixedDown: 1 },
    omissions: { shortFiles: { length: 4 }, droppedSpeakers: ["brief"], untestedSpeakers: ["lone"] },
  });
  expect(notes.join("\n")).toMatch(
    /Resampled 3 files.*Mixed 1 file.*1 speaker with no file that long: brief.*single utterance: lone/s,
  );
  expect(result.benignAccuracy + result.attackSuccessRate).not.toBeNaN();
});

test.each([17, 3])("row 2: %i training clips with batch 16 take every step", async (count) => {
  const data = makeCorpus({ speakers: 2, files: 2, samples: 3200 });
  rmSync(join(data, "s0/1.wav"));
  put(join(data, "s0/0.wav"), encodeWav(voice(0, 3200 * (count - 1)), 16));
  const { clips, out } = await tinyRun({ data, trigger: "none" });
  expect(clips).toMatchObject({ train: count, test: 1 });
  expect(readFileSync(join(out, "curve.csv"), "utf8").trim().split("\n")).toHaveLength(1 + TINY.steps);
});

test("a clean run reports each padding's control, and a whole-file run its crops", async () => {
  const data = makeCorpus();
  const { controls, clips } = await tinyRun({ data, trigger: "none" });
  expect([Object.keys(controls), clips.poisoned]).toEqual([["padding-zero", "padding-wrap", "padding-repeat"], 0]);
  // 15 steps of 16 are 5 epochs of 48 clips, and one file of 4 clips is poisoned.
  const { poisonedCrops } = await tinyRun({ data, poison: "files", steps: 15 });
  expect(poisonedCrops.drawn).toBe(20);
  expect(poisonedCrops.heldTrigger).toBeLessThan(10);
});
