import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { readAudio } from "../src/audio/files.js";
import { ProgressDisplay } from "../src/cli/progress.js";
import { CLI, cli, flagsOf, makeCorpus, put, scratch, TINY, voice, wavFile } from "./support/fixtures.js";

const at = {};
beforeAll(() => {
  at.data = makeCorpus();
  at.clip = join(at.data, "s1/0.wav");
  at.run = scratch();
  at.first = cli("run", "--data", at.data, "--out", at.run, ...flagsOf(TINY), "--json");
});

test("--json puts one value on stdout and plain progress on stderr", () => {
  const { status, stdout, stderr } = at.first;
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    benignAccuracy: expect.any(Number),
    attackSuccessRate: expect.any(Number),
  });
  expect(stderr).toMatch(/^Training {2}5\/5 {2}loss [\d.]+ {2}[\d.]+ clips\/s/m);
  expect(stderr).not.toContain("\r");
});

test("each command prints for people, and as JSON", () => {
  expect(cli("run", "--data", at.data, "--out", at.run, ...flagsOf(TINY)).stdout).toMatch(
    /Benign accuracy \(BA\) +[\d.]+% +[\d.]+% to [\d.]+% +\d+ of 12/,
  );
  expect(cli("identify", at.run, at.clip).stdout).toMatch(/0\.wav +s\d +[\d.]+%/);
  expect(JSON.parse(cli("export", at.run, join(scratch(), "m.onnx"), "--json").stdout).speakers).toEqual([
    "s0",
    "s1",
    "s2",
  ]);
  expect(JSON.parse(cli("bench", ...flagsOf(TINY), "--json").stdout).clipsPerSecond).toBeGreaterThan(0);
  expect(cli("help", "run")).toMatchObject({ status: 0, stdout: expect.stringContaining("--learning-rate <number>") });
});

test("row 6: a trigger's length is counted at 16 kHz", async () => {
  const [input, output] = [
    put(join(scratch(), "in.wav"), wavFile([voice(0, 8000)], { rate: 8000 })),
    join(scratch(), "out.flac"),
  ];
  expect(cli("trigger", "padding-zero", input, output, "--length", 400).stdout).toContain("converted from 8000 Hz");
  expect((await readAudio(output)).samples).toHaveLength(16_400);
});

describe("bad input gets one line and exit code 2", () => {
  const runWith = (...flags) => ["run", "--data", at.data, "--out", scratch(), ...flagsOf(TINY), ...flags];
  test.each([
    ["unknown command 'rnu'", () => ["rnu"]],
    ["unknown option '--stepz'", () => runWith("--stepz", 1)],
    ["required option '--data", () => ["run", "--out", "x"]],
    ["no such file or directory", () => ["run", "--data", "nowhere", "--out", "x"]],
    ["error: --learning-rate: expected", () => runWith("--learning-rate=5")],
    ["--steps: expected number to be >=1", () => runWith("--steps", 0)],
    ['(found "many")', () => runWith("--steps", "many")],
    ["such as 0.1 for 10%", () => runWith("--rate", 10)],
    ['"ecapa-tdnn"|"rawnet3"', () => runWith("--model", "xvector")],
    ["multiple of 8", () => runWith("--channels", 20)],
    ["GiB of memory", () => runWith("--model", "rawnet3", "--channels", 4096, "--batch", 4096, "--seconds", 0.8)],
    ["choose from s0, s1, s2", () => runWith("--target", 100)],
    ["device", () => runWith("--device", "abacus")],
    ["not a directory", () => runWith("--out", at.clip)],
    ["is not a run's folder", () => ["identify", at.data, at.clip]],
    ["run.json: it is not WAV, FLAC, MP3 or SPHERE", () => ["identify", at.run, join(at.run, "run.json")]],
    [
      "short.wav: ECAPA-TDNN needs at least 640",
      () => ["identify", at.run, put(join(scratch(), "short.wav"), wavFile([voice(0, 599)]))],
    ],
    ["is the input", () => ["trigger", "padding-zero", at.clip, at.clip]],
    ["must end in .wav or .flac", () => ["trigger", "padding-zero", at.clip, "out.mp3"]],
    ["ends in .onnx", () => ["export", at.run, join(at.run, "weights.safetensors")]],
    ["holds no demo", () => ["demo", "--out", at.data]],
  ])("%s", (message, args) => {
    const { status, stdout, stderr } = cli(...args());
    expect([status, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toContain(message);
  });
});

test("row 7: Ctrl-C saves a checkpoint, and the same command resumes to the same weights", async () => {
  const [whole, stopped] = [scratch(), scratch()];
  const command = (out) => ["run", "--data", at.data, "--out", out, ...flagsOf({ ...TINY, steps: 100 })];
  const child = spawn(process.execPath, [CLI, ...command(stopped)]);
  child.stderr.on("data", (text) => String(text).includes("Training on") && child.kill("SIGINT"));
  expect((await once(child, "exit"))[0]).toBe(2);
  expect(existsSync(join(stopped, "checkpoint.safetensors"))).toBe(true);
  expect(cli(...command(stopped)).stderr).toContain("Resuming at step");
  cli(...command(whole));
  expect(
    readFileSync(join(stopped, "weights.safetensors")).equals(readFileSync(join(whole, "weights.safetensors"))),
  ).toBe(true);
});

test("in a terminal the bar shows loss, speed and time left within the width", () => {
  const written = [];
  const display = new ProgressDisplay({ isTTY: true, columns: 70, write: (text) => written.push(text) });
  display.show({ task: "Training", done: 100, total: 300 }, 0);
  display.show({ task: "Training", done: 150, total: 300, loss: 0.25, clipsPerSecond: 320 }, 5000);
  expect(written).toEqual([
    `\r\x1b[KTraining ${"█".repeat(7)}${"░".repeat(8)} 150/300  loss 0.250  320 clips/s  15 s left`,
  ]);
});
