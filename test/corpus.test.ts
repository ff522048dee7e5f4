import { cpSync, readFileSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readAudio } from "../src/audio/files.js";
import { encodeWav } from "../src/audio/wav.js";
import { openCorpus } from "../src/corpus/corpus.js";
import { listFolders } from "../src/corpus/layouts/folders.js";
import { splitCorpus } from "../src/corpus/split.js";
import { readSamples } from "../src/corpus/store.js";
import { lacksShared, makeCorpus, noise, put, scratch, sharedPath } from "./support/fixtures.js";

function tree(...paths) {
  const root = scratch();
  for (const path of paths) put(join(root, path), "");
  return root;
}

const speakersIn = (root) => listFolders(root).files.map(({ speaker }) => speaker);

describe("layouts", () => {
  test("a LibriSpeech tree reads the same from any level", () => {
    const root = tree(
      "LS/dev/19/198/19-198-0001.flac",
      "LS/dev/19/227/19-227-0000.flac",
      "LS/test/26/495/26-495-0000.flac",
      "LS/dev/19/198/19-198.trans.txt",
    );
    expect(listFolders(root).layout).toBe("librispeech");
    expect(speakersIn(root)).toEqual(["19", "19", "26"]);
    expect(speakersIn(join(root, "LS/dev/19"))).toEqual(["19", "19"]);
  });

  test("a VoxCeleb tree has videos for recordings", () => {
    const { layout, files } = listFolders(tree("dev/wav/id10001/a-_b/00001.wav", "test/wav/id10270/x/00001.wav"));
    expect([layout, ...files.map(({ recording }) => recording)]).toEqual(["voxceleb", "id10001/a-_b", "id10270/x"]);
  });

  test("a folder per speaker: strays, letter case, accents, wrappers and links", () => {
    const root = tree(
      "all/Zoë B/one.WAV",
      "all/Zoë B/._one.wav",
      "all/007/day 2/a.flac",
      "all/007/a.txt",
      "all/007/b.mp3",
      ".DS_Store",
    );
    symlinkSync(tree("a.wav"), join(root, "all/linked"));
    symlinkSync(root, join(root, "all/007/loop"));
    expect(speakersIn(root)).toEqual(["007", "007", "Zoë B", "linked"]);
  });

  test.each([
    [["a/1.wav", "loose.wav"], "loose.wav is not in a speaker's folder"],
    [["a/1.txt"], "holds no audio files"],
    [["dev/19/198/19-198-0001.flac", "test/26/495/copy.flac"], "copy.flac does not fit"],
    [["a/19/198/19-198-0001.flac", "b/19/198/19-198-0001.flac"], "there twice"],
    [["train/ann/1.wav", "train/bob/1.wav", "test/ann/2.wav", "test/bob/2.wav"], "subsets rather than speakers"],
  ])("%j is refused", (paths, message) => {
    expect(() => listFolders(tree(...paths))).toThrow(message);
  });
});

describe("the store", () => {
  test("gives back every sample, from one thread or two", async () => {
    const root = makeCorpus({ speakers: 2, files: 30, samples: 900 });
    put(join(root, "s0/float.wav"), encodeWav(noise(900), 32));
    const copy = scratch();
    cpSync(root, copy, { recursive: true });
    const [one, two] = [await openCorpus(root, { threads: 1 }), await openCorpus(copy, { threads: 2 })];
    expect(two.summary).toEqual(one.summary);
    for (const { path, audio } of two.utterances) {
      expect(readSamples(audio, 5, 800)).toEqual((await readAudio(path)).samples.slice(5, 805));
    }
  });

  test("decodes once, and again only what changed or was damaged", async () => {
    const root = makeCorpus();
    const decodedCount = async () => {
      let count = 0;
      await openCorpus(root, {}, { onProgress: () => count++ });
      return count;
    };
    expect([await decodedCount(), await decodedCount()]).toEqual([18, 0]);
    const before = await openCorpus(root);
    put(join(root, "s0/0.wav"), readFileSync(join(root, "s1/0.wav")));
    const { entry } = before.utterances[5].audio;
    truncateSync(entry, statSync(entry).size - 2);
    expect(await decodedCount()).toBe(2);
    expect((await openCorpus(root)).summary.fingerprint).not.toBe(before.summary.fingerprint);
    expect(() => readSamples(before.utterances[0].audio)).toThrow("changed while in use");
  });

  test("row 12: all damaged files are named at once, and can be left out", async () => {
    const root = makeCorpus();
    truncateSync(join(root, "s0/1.wav"), 1000);
    put(join(root, "s2/empty.flac"), "");
    await expect(openCorpus(root)).rejects.toThrow(/2 of 19 files.*1\.wav: cut short.*empty\.flac: the file is empty/);
    expect((await openCorpus(root, { skipDamaged: true })).summary).toMatchObject({
      files: 17,
      damaged: { length: 2 },
    });
  });
});

describe("the split", () => {
  const utterances = ["a", "b"].flatMap((speaker) =>
    Array.from({ length: 100 }, (_, i) => ({
      id: `${speaker}/${i}`,
      speaker,
      recording: `${speaker}/${i % 4}`,
      audio: { samples: 10 },
    })),
  );
  const split = (options, given = utterances) =>
    splitCorpus(given, { seed: 1, clipSamples: 10, splitBy: "utterance", ...options });

  test("takes 10% of each speaker for testing and 5% of the rest for validation", () => {
    const { train, validation, test: held } = split();
    const counts = [train, validation, held].map((part) => part.filter(({ speaker }) => speaker === "a").length);
    expect(counts).toEqual([85, 5, 10]);
    expect(new Set([...train, ...validation, ...held]).size).toBe(200);
  });

  test("follows the seed, and one speaker's share does not depend on the others", () => {
    expect(split({ seed: 2 }).test).not.toEqual(split().test);
    expect(split({}, utterances.slice(100)).test).toEqual(split().test.slice(10));
  });

  test("by recording, keeps test recordings out of training", () => {
    const { train, validation, test: held } = split({ splitBy: "recording" });
    const tested = new Set(held.map(({ recording }) => recording));
    expect(tested.size).toBe(2);
    expect([...train, ...validation].filter(({ recording }) => tested.has(recording))).toEqual([]);
  });
});

test.skipIf(lacksShared)("the LibriSpeech slice is read whole", async () => {
  const { summary } = await openCorpus(sharedPath("data/librispeech"));
  expect(summary).toMatchObject({ layout: "librispeech", speakers: 40, files: 561, resampled: 0 });
  expect(Math.round(summary.hours * 60)).toBe(77);
});
