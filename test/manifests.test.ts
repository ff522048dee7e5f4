import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readAudio } from "../src/audio/files.js";
import { encodeWav } from "../src/audio/wav.js";
import { range } from "../src/base/collections.js";
import { openCorpus } from "../src/corpus/corpus.js";
import { listSource } from "../src/corpus/source.js";
import { splitCorpus } from "../src/corpus/split.js";
import { readSamples } from "../src/corpus/store.js";
import { defend, InputError, poison, run, scan } from "../src/index.js";
import { lacksShared, makeCorpus, noise, put, scratch, sharedPath, TINY, wavFile } from "./support/fixtures.js";

const NAMES = ["a b.wav", "é.wav", "c.wav"];

/** A folder with three files of a second each in audio/, and these others. */
function beside(others) {
  const root = scratch();
  for (const [i, name] of NAMES.entries()) put(join(root, "audio", name), encodeWav(noise(16000, i, 0.5), 16));
  for (const [name, content] of Object.entries(others)) put(join(root, name), content);
  return root;
}

const manifest = (content, name = "list.csv") => join(beside({ [name]: content }), name);
const pairsIn = async (source) => (await listSource(source)).files.map(({ id, speaker }) => [id, speaker]);
const lengthsIn = async (source) => (await openCorpus(source)).utterances.map(({ audio }) => audio.samples);

const CLEAN = "path,speaker\naudio/a b.wav,007\naudio/é.wav,Zoë\naudio/c.wav,7\n";
const PAIRS = [
  ["a b.wav", "007"],
  ["c.wav", "7"],
  ["é.wav", "Zoë"],
];

describe("a table", () => {
  test.each([
    ["clean", CLEAN],
    ["semicolons, BOM and CRLF", `\uFEFF${CLEAN.replaceAll(",", ";").replaceAll("\n", "\r\n")}`],
    ["UTF-16 with tabs", Buffer.from(`\uFEFF${CLEAN.replaceAll(",", "\t")}`, "utf16le")],
    ["bare CR", CLEAN.replaceAll("\n", "\r")],
    ["other letter case and names", CLEAN.replace("path,speaker", "File Name,SPEAKER_ID")],
    ["title and blank rows", `sep=,\n"Our corpus, 2nd try",\n,\n\n${CLEAN.replace("007\n", "007\n,\n")},,\n`],
    ["a comma in a column's name", CLEAN.replace(/^(?=.)/gm, "1,").replace("1,", '"Take, number",')],
    ["an id that repeats", CLEAN.replace(/^(?=.)/gm, "1,").replace("1,", "id,")],
    ["everything quoted", CLEAN.replace(/[^,\n]+/g, '"$&"')],
    ["spaces around cells", CLEAN.replaceAll(",", " , ")],
    ["backslashes", CLEAN.replaceAll("/", "\\")],
    ["a decomposed accent", CLEAN.replace("Zoë", "Zoë".normalize("NFD"))],
    ["other columns and order", "n,speaker,path\n1,7,audio/c.wav\n2,Zoë,audio/é.wav\n3,007,audio/a b.wav"],
  ])("reads the same with %s", async (_, content) => {
    expect(await pairsIn(manifest(content))).toEqual(PAIRS);
  });

  test.each([
    ["path,words\naudio/c.wav,x", "expected a header row"],
    ["path,speaker,spk\naudio/c.wav,x,y", "speaker and spk could be the speaker"],
    ["path,speaker\n\naudio/c.wav,", "line 3: it has no speaker"],
    ["path,speaker\naudio/c.wav,Lee, Ann", "line 2: it has 3 cells"],
    ["path,speaker\naudio/c.wav,ann\naudio/é.wav,Ann", "differ only in letter case"],
    ["path,speaker\naudio/c.wav,x\naudio/c.wav,y", "c.wav is there twice"],
    ["path,speaker\nelsewhere/c.wav,x", "such as elsewhere/c.wav, are not in"],
    ["path,speaker,start,end\naudio/c.wav,x,0:01,2", 'expected a number of seconds, found "0:01"'],
    ["path,speaker\n", "lists no files"],
    [Buffer.from(CLEAN, "latin1"), "save the file as UTF-8"],
  ])("%j is refused", async (content, message) => {
    await expect(listSource(manifest(content))).rejects.toThrow(message);
  });

  test("a fingerprint changes with the speakers", async () => {
    const [a, b] = [await openCorpus(manifest(CLEAN)), await openCorpus(manifest(CLEAN.replace("007", "7")))];
    expect(a.summary.fingerprint).not.toBe(b.summary.fingerprint);
  });
});

test("Common Voice is found from its folder, with bare quotation marks in its sentences", async () => {
  const root = beside({
    "validated.tsv": 'client_id\tpath\tsentence\nab\t1.wav\t"No, he said\ncd\t2.wav\tYes"\n',
    "clips/1.wav": "",
    "clips/2.wav": "",
  });
  expect(await listSource(root)).toMatchObject({
    layout: "common-voice",
    files: [{ speaker: "ab" }, { speaker: "cd" }],
  });
});

describe("SpeechBrain", () => {
  test("start and stop count the file's own samples, and its chunks stay together in a split", async () => {
    const rows = range(12).map(
      (i) => `u${i}, 1.0, $data_root/${i >> 1}.wav, ${4000 * (i % 2)}, ${4000 + 4000 * (i % 2)}, id1`,
    );
    const files = range(6).map((i) => [`${i}.wav`, wavFile([noise(8000, i, 0.5)], { rate: 8000 })]);
    const root = beside({
      ...Object.fromEntries(files),
      "save/train.csv": `ID,duration,wav,start,stop,spk_id\n${rows.join("\n")}`,
    });
    const { utterances, summary } = await openCorpus(join(root, "save/train.csv"));
    expect(summary.layout).toBe("speechbrain");
    expect(readSamples(utterances[1].audio)).toEqual((await readAudio(join(root, "0.wav"))).samples.slice(8000));
    const { test: held, validation } = splitCorpus(utterances, { seed: 1, clipSamples: 1, splitBy: "utterance" });
    for (const part of [held, validation]) expect(part.map(({ path }) => path)).toEqual([part[0].path, part[0].path]);
  });

  test("LibriSpeech's speaker-chapter is read as the speaker", async () => {
    const root = beside({
      "19-198-0001.flac": "",
      "l.csv": "ID,duration,wav,spk_id,wrd\nx,2.0,19-198-0001.flac,19-198,A",
    });
    expect((await listSource(join(root, "l.csv"))).files).toMatchObject([{ speaker: "19", recording: "19-198" }]);
  });
});

const NEMO = [
  { audio_filepath: "audio/a b.wav", duration: 0.99, label: "007" },
  { audio_filepath: "audio/c.wav", offset: 0.25, duration: 0.5, label: 7 },
]
  .map((line) => JSON.stringify(line))
  .join("\r\n\r\n");

test("NeMo: an offset cuts, and a rounded duration does not lose the ending", async () => {
  expect(await lengthsIn(manifest(`\uFEFF${NEMO}`, "m.json"))).toEqual([16000, 8000]);
});

const KALDI = {
  "data/train/wav.scp": "r1 audio/a b.wav\r\nr2\taudio/c.wav\r\n",
  "data/train/segments": "u1 r1 0.00 0.25\nu2 r1 0.50 -1\nu3 r2 0.10 1.02\n",
  "data/train/utt2spk": "u1 007\nu2 7\nu3 7\n",
};
const kaldi = (changes) => join(beside({ ...KALDI, ...changes }), "data/train");

describe("Kaldi", () => {
  test("with segments, each gives its own samples", async () => {
    const { utterances } = await openCorpus(kaldi());
    expect(utterances.map(({ audio }) => audio.samples)).toEqual([4000, 8000, 14400]);
    expect(readSamples(utterances[1].audio, 10, 5)).toEqual(
      (await readAudio(utterances[1].path)).samples.slice(8010, 8015),
    );
  });

  test("without segments, and with spk2utt alone", async () => {
    const root = beside({ "wav.scp": KALDI["data/train/wav.scp"], spk2utt: "ann r1 r2" });
    expect(await pairsIn(root)).toEqual([
      ["r1", "ann"],
      ["r2", "ann"],
    ]);
  });

  test.each([
    [{ "data/train/utt2spk": "u1 a\nu2 b" }, "u3 has no speaker"],
    [{ "data/train/utt2spk": "u1 a\nu1 b" }, "utt2spk, line 2: u1 is listed twice"],
    [{ "data/train/segments": "u1 r1 0 1\nu2 r1 0 1\nu3 r2 0 9" }, "from 0 to 9 seconds is not within its 1 seconds"],
  ])("%j is refused", (changes, message) => expect(openCorpus(kaldi(changes))).rejects.toThrow(message));

  test("row 17: a shell pipe is never run", async () => {
    const witness = join(scratch(), "ran");
    const data = kaldi({ "data/train/wav.scp": `r1 audio/a b.wav\nr2 touch ${witness} |` });
    await expect(openCorpus(data)).rejects.toThrow("r2 in wav.scp is a shell command, which is never run");
    expect((await openCorpus(data, { skipDamaged: true })).summary.files).toBe(2);
    expect((await scan({ data })).findings).toMatchObject([{ code: "unreadable", files: ["u3"] }]);
    expect(existsSync(witness)).toBe(false);
  });

  test("a scan's manifest gives the same segments back", async () => {
    const kept = join(scratch(), "kept.csv");
    await scan({ data: kaldi(), manifest: kept });
    expect((await openCorpus(kept)).summary.fingerprint).toBe((await openCorpus(kaldi())).summary.fingerprint);
  });
});

test("row 17: hostile speakers stay text, and nothing is written outside the output folder", async () => {
  const [root, parent] = [makeCorpus(), scratch()];
  const speakers = ["../x", "<b>x</b>", "=1+1"];
  const rows = range(18).map((i) => `${root}/s${i % 3}/${Math.floor(i / 3)}.wav,${speakers[i % 3]}`);
  const data = put(join(scratch(), "l.csv"), `path,speaker\n${rows.join("\n")}`);
  const { out } = await run({ data, out: join(parent, "run"), ...TINY, target: "<b>x</b>" });
  expect(readFileSync(join(out, "report.html"), "utf8")).not.toContain("<b>x");
  const { audio } = await poison({ data, out: join(parent, "copy") });
  expect([readdirSync(parent), readdirSync(audio)]).toEqual([
    ["copy", "run"],
    ["%2e.%2fx", "%3cb%3ex%3c%2fb%3e", "=1+1"],
  ]);
  const kept = join(scratch(), "kept.csv");
  await scan({ data, manifest: kept });
  expect(readFileSync(kept, "utf8")).toContain(",'=1+1");
  expect(await pairsIn(kept)).toEqual(await pairsIn(data));
});

describe("a pattern", () => {
  const flat = () =>
    beside(Object.fromEntries(["0_ann_1.wav", "0_bob_1.WAV", "1_bob_x_2.wav"].map((name) => [`flat/${name}`, ""])));

  test("names the speakers, and what it does not fit is reported", async () => {
    expect(await listSource(join(flat(), "flat/{digit}_{speaker}_{take}.wav"))).toMatchObject({
      files: [{ speaker: "ann" }, { speaker: "bob" }],
      unmatched: ["1_bob_x_2.wav"],
    });
  });

  test("is suggested, never guessed", async () => {
    await expect(listSource(join(flat(), "flat"))).rejects.toThrow("flat/{other}_{speaker}_{other}.wav'");
  });

  test("is kept by a run, which a defence reopens", async () => {
    const { out, rates } = await run({ data: join(makeCorpus(), "{speaker}/*"), out: scratch(), ...TINY });
    expect((await defend({ run: out, with: "strip-padding" })).before.rates).toEqual(rates);
  });

  test("keeps a run's examples out of its folder, where they would pass for a speaker", async () => {
    const root = makeCorpus();
    await expect(run({ data: join(root, "{speaker}/*"), out: join(root, "run"), ...TINY })).rejects.toThrow(
      "inside the corpus",
    );
  });

  test.skipIf(lacksShared)("row 15: the digits get no backdoor finding", async () => {
    const data = sharedPath("data/fsdd/{digit}_{speaker}_{take}");
    expect(await scan({ data })).toMatchObject({ verdict: "none-found", corpus: { speakers: 6, files: 300 } });
  });
});

test("VoxCeleb's own split is followed across both archives", async () => {
  const ids = ["id10001/v/1.wav", "id10001/v/2.wav", "id10001/w/1.wav", "id10270/x/1.wav", "id10270/x/2.wav"];
  const tree = ids.map((id, i) => [`${i < 3 ? "dev" : "test"}/wav/${id}`, encodeWav(noise(100, i), 16)]);
  const list = ids.map((id, i) => `${"31213"[i]} ${id}`).join("\n");
  const { utterances } = await openCorpus(
    join(beside({ ...Object.fromEntries(tree), "iden_split.txt": list }), "iden_split.txt"),
  );
  const split = splitCorpus(utterances, { seed: 1, clipSamples: 1, splitBy: "utterance" });
  expect([split.train, split.validation, split.test].map((part) => part.map(({ id }) => ids.indexOf(id)))).toEqual([
    [1, 3],
    [2],
    [0, 4],
  ]);
});

describe("a mutated manifest gives a clear error or what it says", () => {
  const mutations = (text) =>
    fc
      .array(fc.tuple(fc.nat(text.length), fc.nat(3), fc.constantFrom(...'",;\t\n\r |\\/{}:-.0x\0', "")), {
        minLength: 1,
        maxLength: 3,
      })
      .map((edits) => edits.reduce((now, [at, lost, added]) => now.slice(0, at) + added + now.slice(at + lost), text));
  const SPLIT = "1 id10001/v/1.wav\n3 id10001/v/2.wav\n";

  test.each([
    ["list.csv", CLEAN],
    ["times.csv", "ID,wav,start,stop,spk_id\nu,audio/c.wav,10,2000,ann\n"],
    ["list.jsonl", NEMO],
    ["iden_split.txt", SPLIT],
    ...Object.entries(KALDI),
  ])("%s", async (name, text) => {
    const root = beside(KALDI);
    await fc.assert(
      fc.asyncProperty(mutations(text), async (mutated) => {
        const known = [mutated, ...Object.values(KALDI)].join("\n").replace(/["\\]/g, "");
        const { files = [] } = await listSource(put(join(root, name), mutated)).catch((error) => {
          expect(error).toBeInstanceOf(InputError);
          return {};
        });
        for (const { speaker, segment = { start: 0 } } of files) {
          expect(known).toContain(speaker.replace(/["\\]/g, ""));
          expect(segment.start).toBeLessThan(segment.end ?? Number.POSITIVE_INFINITY);
        }
      }),
      { numRuns: 200 },
    );
  });
});
