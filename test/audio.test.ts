import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readAudio, writeAudio } from "../src/audio/files.js";
import { decodeFlac, encodeFlac } from "../src/audio/flac.js";
import { fromInt16, toInt16 } from "../src/audio/samples.js";
import { decodeWav } from "../src/audio/wav.js";
import { InputError } from "../src/base/errors.js";
import { chunk, largestError, noise, put, scratch, sine, wavFile } from "./support/fixtures.js";

const exact = (length, seed = 0) => fromInt16(toInt16(noise(length, seed, 0.9)));
const read = (name, bytes) => readAudio(put(join(scratch(), name), bytes));

describe("row 12", () => {
  const samples = exact(2 * 4096 + 7);

  test("a FLAC's short last block is read exactly", async () => {
    expect((await read("a.flac", await encodeFlac(samples))).samples).toEqual(samples);
  });

  test.each([
    ["a LIST chunk after its data", { after: [chunk("LIST", Buffer.from("INFOISFT...."))] }],
    ["an odd-sized chunk before its data", { before: [chunk("note", Buffer.from("odd"))] }],
    ["ffmpeg's piped sizes", { dataSize: 0xffffffff, riffSize: 0xffffffff }],
    ["sox's piped sizes", { dataSize: 0x7ffff000, riffSize: 0x7ffff024 }],
    ["sizes left at zero", { dataSize: 0, riffSize: 0 }],
    ["the sizes of an empty file", { dataSize: 0, riffSize: 36 }],
  ])("a WAV with %s is read exactly", async (_, options) => {
    expect((await read("a.wav", wavFile([samples], options))).samples).toEqual(samples);
  });

  test("an empty WAV's trailing chunk is not taken for audio", async () => {
    const bytes = wavFile([new Float32Array(0)], { after: [chunk("LIST", Buffer.from("INFO"))] });
    expect((await read("a.wav", bytes)).samples).toHaveLength(0);
  });

  test.each(["wav", "flac"])("a %s cut anywhere is refused by name", async (format) => {
    const bytes = format === "wav" ? wavFile([samples]) : await encodeFlac(samples);
    const folder = scratch();
    const cuts = fc.oneof(
      fc.nat(120),
      fc.nat(bytes.length - 1),
      fc.nat(20).map((lost) => bytes.length - 1 - lost),
    );
    await fc.assert(
      fc.asyncProperty(cuts, async (kept) => {
        const path = put(join(folder, `cut.${format}`), bytes.subarray(0, kept));
        await expect(readAudio(path)).rejects.toSatisfy(
          (error) => error instanceof InputError && error.message.startsWith(path),
        );
      }),
    );
  });

  test("a FLAC with one byte changed is read exactly or refused", async () => {
    const bytes = await encodeFlac(samples);
    await fc.assert(
      fc.asyncProperty(fc.oneof(fc.nat(120), fc.nat(bytes.length - 1)), fc.nat(255), (at, value) =>
        decodeFlac(Buffer.from(bytes.with(at, value))).then(
          (found) => found.sampleRate === 16000 && largestError(found.samples, samples) === 0,
          (error) => error instanceof InputError,
        ),
      ),
      { numRuns: 300 },
    );
  });

  test("a WAV with a changed header gives finite samples or a clear error", () => {
    const bytes = wavFile([exact(50)]);
    fc.assert(
      fc.property(fc.integer({ min: 4, max: 43 }), fc.nat(255), (at, value) => {
        try {
          return decodeWav(Buffer.from(bytes.with(at, value))).samples.every(Number.isFinite);
        } catch (error) {
          return error instanceof InputError;
        }
      }),
      { numRuns: 2000 },
    );
  });
});

test("FLAC keeps every run of extreme 16-bit values", async () => {
  const edges = fc.constantFrom(0, 1, -1, 255, 256, -255, -256, -257, 32512, 32767, -32768);
  await fc.assert(
    fc.asyncProperty(fc.array(edges, { minLength: 1, maxLength: 60 }), async (values) => {
      const samples = fromInt16(Int16Array.from(values));
      expect((await decodeFlac(await encodeFlac(samples))).samples).toEqual(samples);
    }),
    { numRuns: 300 },
  );
});

describe("row 6", () => {
  test("channels are averaged", async () => {
    const [left, right] = [exact(100, 1), exact(100, 2)];
    const { samples, sourceChannels } = await read("a.wav", wavFile([left, right]));
    expect([samples, sourceChannels]).toEqual([left.map((value, i) => (value + right[i]) / 2), 2]);
  });

  test.each([8000, 44100, 48000])("%i Hz is resampled with no delay and no lost ending", async (rate) => {
    const { samples } = await read("a.wav", wavFile([sine(3 * rate, 440, rate)], { rate }));
    expect(samples).toHaveLength(48000);
    expect(largestError(samples.subarray(200, -200), sine(48000, 440).subarray(200, -200))).toBeLessThan(1e-3);
    expect(Math.max(...samples.subarray(-40))).toBeGreaterThan(0.4);
  });
});

test("a WAV output is float32 unless 16 bits are asked for", async () => {
  const [samples, path] = [noise(100, 0, 1.5), join(scratch(), "a.WAV")];
  await writeAudio(path, samples);
  expect((await readAudio(path)).samples).toEqual(samples);
  await writeAudio(path, samples, 16);
  expect((await readAudio(path)).samples).toEqual(fromInt16(toInt16(samples)));
});

test("a sample that is not a number is refused", async () => {
  const path = join(scratch(), "a.wav");
  await writeAudio(path, Float32Array.of(0, Number.NaN));
  await expect(readAudio(path)).rejects.toThrow("a.wav: sample 1 is not a finite number");
});
