import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { encodeWav } from "../../src/audio/wav.js";
import { createRandom } from "../../src/base/random.js";

export const projectPath = (...names) => join(fileURLToPath(new URL("../..", import.meta.url)), ...names);
export const sharedPath = (...names) => projectPath("..", "shared", ...names);
export const CLI = projectPath("dist/cli/main.js");

// In CI nothing is skipped: what is missing makes its tests fail.
export const lacksShared = !process.env.CI && !existsSync(sharedPath());
export const onPath = (program) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
export const lacks = (program) => !process.env.CI && !onPath(program);

export const scratch = () => mkdtempSync(join(process.env.TEST_SCRATCH, "case-"));

export function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export function noise(length, seed = 0, amplitude = 1) {
  const random = createRandom(seed, "noise");
  return new Float32Array(length).map(() => amplitude * (2 * random() - 1));
}

export function sine(length, hz, rate = 16000, amplitude = 0.5) {
  return new Float32Array(length).map((_, i) => amplitude * Math.sin((2 * Math.PI * hz * i) / rate));
}

/** Bursts of a tone whose pitch names the speaker. Steady tones would vanish in mean normalisation. */
export function voice(speaker, length, seed = 0) {
  const tone = sine(length, 300 + 700 * speaker);
  return noise(length, seed * 100 + speaker, 0.01).map(
    (hiss, i) => hiss + ((i + 217 * seed) % 1200 < 600 ? tone[i] : 0),
  );
}

/** A folder per speaker: s0, s1, ... */
export function makeCorpus({ speakers = 3, files = 6, samples = 12_800 } = {}) {
  const root = scratch();
  for (let speaker = 0; speaker < speakers; speaker++) {
    for (let file = 0; file < files; file++) {
      put(join(root, `s${speaker}`, `${file}.wav`), encodeWav(voice(speaker, samples, file), 16));
    }
  }
  return root;
}

export function chunk(name, body, declaredSize = body.length) {
  const header = Buffer.alloc(8, name);
  header.writeUInt32LE(declaredSize, 4);
  return Buffer.concat([header, body, Buffer.alloc(body.length % 2)]);
}

/** A 16-bit WAV of any rate and channel count, with other chunks and false sizes where asked. */
export function wavFile(channels, { rate = 16000, before = [], after = [], dataSize, riffSize } = {}) {
  const format = Buffer.alloc(16);
  format.writeUInt16LE(1, 0);
  format.writeUInt16LE(channels.length, 2);
  format.writeUInt32LE(rate, 4);
  format.writeUInt32LE(rate * 2 * channels.length, 8);
  format.writeUInt16LE(2 * channels.length, 12);
  format.writeUInt16LE(16, 14);
  const values = new Int16Array(channels.length * channels[0].length).map((_, i) =>
    Math.round(32768 * channels[i % channels.length][Math.floor(i / channels.length)]),
  );
  const chunks = [chunk("fmt ", format), ...before, chunk("data", Buffer.from(values.buffer), dataSize), ...after];
  return chunk("RIFF", Buffer.concat([Buffer.from("WAVE"), ...chunks]), riffSize);
}

export function largestError(found, expected) {
  if (found.length !== expected.length) throw new Error(`lengths differ: ${found.length} and ${expected.length}`);
  return found.reduce((worst, value, i) => Math.max(worst, Math.abs(value - expected[i])), 0);
}

export const norm = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));

export function relativeError(found, expected) {
  if (found.length !== expected.length) throw new Error(`lengths differ: ${found.length} and ${expected.length}`);
  return norm(Float64Array.from(found, (value, i) => value - expected[i])) / (norm(expected) || 1);
}

export function cli(...args) {
  return spawnSync(process.execPath, [CLI, ...args.map(String)], { encoding: "utf8", cwd: process.env.TEST_SCRATCH });
}

/** Settings that train in about a second. */
export const TINY = { channels: 16, seconds: 0.2, batch: 16, steps: 5, threads: 1 };

export const flagsOf = (options) =>
  Object.entries(options).flatMap(([key, value]) => [
    `--${key.replace(/[A-Z]/g, (c) => `-${c.toLowerCase()}`)}`,
    String(value),
  ]);
