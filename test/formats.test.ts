import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createMp3Encoder } from "wasm-media-encoders";
import { readRecording } from "../src/audio/files.js";
import { decodeMp3 } from "../src/audio/mp3.js";
import { fromInt16 } from "../src/audio/samples.js";
import { decodeSphere } from "../src/audio/sphere.js";
import { encodeWav } from "../src/audio/wav.js";
import { InputError } from "../src/base/errors.js";
import { CLI, lacks, lacksShared, largestError, put, scratch, sharedPath, sine } from "./support/fixtures.js";

const VALUES = Int16Array.of(1, -2, 300, -32768, 32767, 0);

function sphere(order = "01") {
  const fields = [
    "sample_count -i 6",
    "sample_n_bytes -i 2",
    "channel_count -i 1",
    `sample_byte_format -s2 ${order}`,
    "sample_rate -i 16000",
  ];
  const body = Buffer.from(VALUES.slice().buffer);
  return Buffer.concat([
    Buffer.from(`NIST_1A\n   1024\n${fields.join("\n")}\nend_head\n`.padEnd(1024)),
    order === "01" ? body : body.swap16(),
  ]);
}

const isClear = (error) => error instanceof InputError;

test.each(["01", "10"])("SPHERE in byte order %s is read exactly, under any name", async (order) => {
  expect((await readRecording(put(join(scratch(), "SA1.WAV"), sphere(order)))).samples).toEqual(fromInt16(VALUES));
});

test("a SPHERE file that is cut, or has a byte of its header changed, is read exactly or refused", () => {
  const bytes = sphere();
  const changed = fc.tuple(fc.nat(130), fc.nat(255)).map(([at, value]) => Buffer.from(bytes.with(at, value)));
  fc.assert(
    fc.property(
      fc.oneof(
        changed,
        fc.nat(bytes.length).map((kept) => bytes.subarray(0, kept)),
      ),
      (mutated) => {
        try {
          return largestError(decodeSphere(mutated).samples, fromInt16(VALUES)) === 0;
        } catch (error) {
          return isClear(error);
        }
      },
    ),
    { numRuns: 2000 },
  );
});

test("an MP3 with a byte changed gives finite samples of its full length, or is refused", async () => {
  const encoder = await createMp3Encoder();
  encoder.configure({ sampleRate: 16000, channels: 1, bitrate: 32 });
  const bytes = Buffer.concat([encoder.encode([sine(2000, 440)]).slice(), encoder.finalize()]);
  const { length } = (await decodeMp3(bytes)).samples;
  await fc.assert(
    fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), (at, value) =>
      decodeMp3(Buffer.from(bytes.with(at, value))).then(
        ({ samples }) => samples.length === length && samples.every(Number.isFinite),
        isClear,
      ),
    ),
    { numRuns: 200 },
  );
});

test("without ffmpeg, another format gets a message that says so", () => {
  const [input, output] = [put(join(scratch(), "a.m4a"), "....ftypM4A "), join(scratch(), "b.wav")];
  const { status, stderr } = spawnSync(process.execPath, [CLI, "trigger", "none", input, output], {
    env: { PATH: "" },
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([
    2,
    `error: ${input}: it is not WAV, FLAC, MP3 or SPHERE, so it needs ffmpeg, which is not on the PATH\n`,
  ]);
});

describe.skipIf(lacks("ffmpeg"))("with ffmpeg", () => {
  function converted(name) {
    const folder = scratch();
    execFileSync("ffmpeg", [
      "-v",
      "error",
      "-i",
      put(join(folder, "in.wav"), encodeWav(sine(5001, 440), 16)),
      join(folder, name),
    ]);
    return join(folder, name);
  }

  test.each(["a.mp3", "$(a) b.aiff"])("%s keeps its length to the sample", async (name) => {
    const { samples, channels } = await readRecording(converted(name));
    expect([samples.length, channels]).toEqual([5001, 1]);
    expect(largestError(samples.subarray(500, -500), sine(5001, 440).subarray(500, -500))).toBeLessThan(0.05);
  });

  test("an MP3 cut anywhere is refused", async () => {
    const bytes = readFileSync(converted("a.mp3"));
    const frames = bytes.subarray(bytes.indexOf(0xff));
    for (let kept = 0; kept < frames.length; kept++)
      await expect(decodeMp3(frames.subarray(0, kept)).then(() => kept)).rejects.toSatisfy(isClear);
  });

  test("a playlist is not followed", async () => {
    const playlist = put(join(converted("a.aiff"), "../list.m4a"), "ffconcat version 1.0\nfile a.aiff\n");
    await expect(readRecording(playlist)).rejects.toThrow("ffmpeg cannot read it");
  });
});

test.skipIf(lacksShared || lacks("ffmpeg") || lacks("sox"))(
  "each format sample gives the reference decoder's samples",
  async () => {
    const folder = sharedPath("data/formats");
    const names = readdirSync(folder, { recursive: true }).filter((name) => /\.(wav|flac|mp3|opus|sph)$/.test(name));
    expect(names).toHaveLength(27);
    for (const name of names) {
      const path = join(folder, name);
      if (name.includes("escape code zero")) {
        await expect(readRecording(path)).rejects.toThrow(name);
        continue;
      }
      // ffmpeg misreads big-endian WAV. Neither program opens one of them, whose little-endian twin stands in.
      const twin = path.replace("be-1ch-4bytes", "le-1ch-4bytes");
      const [program, ...args] = /-be\b/.test(twin)
        ? ["sox", "-V0", path, "-L", "-t", "f32", "-"]
        : ["ffmpeg", "-v", "quiet", "-i", twin, "-f", "f32le", "-"];
      const interleaved = new Float32Array(new Uint8Array(execFileSync(program, args, { maxBuffer: 2 ** 28 })).buffer);
      const { samples, channels } = await readRecording(path);
      const mixed = new Float32Array(interleaved.length / channels).map(
        (_, i) => interleaved.subarray(i * channels, (i + 1) * channels).reduce((a, b) => a + b) / channels,
      );
      // MP3 decoders may round differently.
      expect(largestError(samples, mixed), name).toBeLessThan(name.endsWith("mp3") ? 1e-5 : 2e-7);
    }
  },
);
