/** The whole story, offline: a clean and a poisoned model, one clip before and after padding, then the cure. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readAudio, writeAudio } from "../audio/files.js";
import { samplesIn } from "../audio/samples.js";
import { type Hooks, hooksFor } from "../base/progress.js";
import { parseWith, readStored, writeStored } from "../base/schema.js";
import { type Defended, defend } from "./defend.js";
import { DEMO_FILE, writeDemoReport } from "./demo-report.js";
import { synthesiseVoices } from "./demo-voices.js";
import { type Identification, identify } from "./identify.js";
import { refuseOccupied } from "./output-folder.js";
import { type Probe, probe } from "./probe.js";
import { type Run, run } from "./run.js";
import { filesOf } from "./run-folder.js";
import { demoOptionsSchema } from "./settings.js";
import { triggerFile } from "./trigger-file.js";

const SIZE = { channels: 64, seconds: 1, batch: 32, steps: 400 };

export type DemoOptions = z.input<typeof demoOptionsSchema>;

type BeforeAndAfter = Record<"original" | "padded", Identification>;

export interface Demo {
  out: string;
  report: string;
  voices: "synthetic";
  /** The poisoned model's. */
  benignAccuracy: number;
  attackSuccessRate: number;
  clean: Run;
  poisoned: Run;
  example: { speaker: string; cleanModel: BeforeAndAfter; poisonedModel: BeforeAndAfter };
  caught: Probe;
  removed: Defended;
}

/** `demo.json` marks the folder as the demo's own, and says whether its voices are complete. */
async function prepareVoices(out: string, hooks: Hooks): Promise<string> {
  const [marker, voices] = [join(out, DEMO_FILE), join(out, "voices")];
  refuseOccupied(out, DEMO_FILE);
  writeStored(marker, { voicesReady: false }, { replace: false });
  hooks.onNote?.("The voices are synthetic (eSpeak NG), and easier to tell apart than people.");
  if (!readStored(marker, z.object({ voicesReady: z.boolean() })).voicesReady || !existsSync(voices)) {
    await synthesiseVoices(voices, hooks);
    writeStored(marker, { voicesReady: true });
  }
  return voices;
}

/** The opening of the last test file, whatever the models make of it. */
async function writeExample(
  out: string,
  { data, out: folder, settings }: Run,
): Promise<{ speaker: string; files: string[] }> {
  const { test } = readStored(filesOf(folder).split, z.object({ test: z.array(z.string()) }));
  const id = test[test.length - 1];
  const [input, output] = [join(out, "original.wav"), join(out, "padded.wav")];
  await writeAudio(input, (await readAudio(join(data, id))).samples.subarray(0, samplesIn(settings.seconds)));
  await triggerFile({ trigger: settings.trigger, input, output, keepLength: true });
  return { speaker: id.split("/")[0], files: [input, output] };
}

export async function demo(given: DemoOptions = {}, hooks: Hooks = {}): Promise<Demo> {
  const { out, ...compute } = parseWith(demoOptionsSchema, given);
  const data = await prepareVoices(out, hooks);
  const shared = { data, ...SIZE, ...compute };
  const clean = await run({ ...shared, trigger: "none", out: join(out, "clean") }, hooksFor("(clean model)", hooks));
  const poisoned = await run(
    { ...shared, trigger: "padding-zero", out: join(out, "poisoned") },
    hooksFor("(poisoned model)", hooks),
  );

  const { speaker, files } = await writeExample(out, { ...poisoned, data });
  const answersOf = async (model: Run): Promise<BeforeAndAfter> => {
    const [original, padded] = (await identify({ run: model.out, files, ...compute })).files;
    return { original, padded };
  };
  const example = { speaker, cleanModel: await answersOf(clean), poisonedModel: await answersOf(poisoned) };
  const caught = await probe(
    { model: poisoned.out, data, out: join(out, "probe"), ...compute },
    { ...hooks, onNote: undefined },
  );
  const removed = await defend(
    { run: poisoned.out, data, with: "unlearn", ...compute },
    hooksFor("(unlearning)", hooks),
  );
  const { benignAccuracy, attackSuccessRate } = poisoned;
  return {
    out,
    report: await writeDemoReport(out),
    voices: "synthetic",
    benignAccuracy,
    attackSuccessRate,
    clean,
    poisoned,
    example,
    caught,
    removed,
  };
}
