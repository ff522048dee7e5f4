/** Does this model hide a backdoor? It is treated as a black box, even when it is a run of ours. */

import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { SAMPLE_RATE, samplesIn } from "../audio/samples.js";
import { type Finding, type ProbeResult, probeResultSchema } from "../audit/finding.js";
import { chooseReading, type Reading } from "../audit/identities.js";
import { type Answer, answerTo, isBackdoor, isCollapse, type Response, sweep, triggered } from "../audit/sweep.js";
import { average, groupBy, range, spread } from "../base/collections.js";
import { about, InputError } from "../base/errors.js";
import { readInput } from "../base/files.js";
import type { Hooks } from "../base/progress.js";
import { parseWith, readStored, writeStored } from "../base/schema.js";
import { type ClipSource, cutClips, subset, wavesOf } from "../corpus/clips.js";
import { type Corpus, openCorpus } from "../corpus/corpus.js";
import { speakersOf } from "../corpus/listing.js";
import { checkDevice, using } from "../graph/session.js";
import { type BlackBox, openBlackBox, speakersIn } from "../models/foreign.js";
import { loadTrunk, withNewHead } from "../models/pretrained.js";
import { embeddingOnnx, inferenceOnnx } from "../models/scorer.js";
import { describeCorpus } from "../report/corpus-text.js";
import { percent } from "../report/format.js";
import { probeSections } from "../report/sections/probe.js";
import { triggerSettingsSchema } from "../triggers/table.js";
import { auditFolder, auditOutSchema, refuseInsideCorpus, refuseOccupied } from "./audit-folder.js";
import { exampleSections, storeExamples } from "./examples.js";
import { loadTrigger } from "./load-trigger.js";
import { defaultSeconds, PRESETS } from "./presets.js";
import { publish } from "./publish.js";
import { filesOf, loadRun } from "./run-folder.js";
import { computeSchema, pathSchema, runOptionsSchema, sizeSchema } from "./settings.js";

export const PROBE_FILE = "probe.json";
/** With fewer, a damaged model's errors have too few places to go to tell them from a backdoor's. */
const LEAST_SPEAKERS = 5;
const [MOST_SPEAKERS, TRIAL_CLIPS, LEAST_EACH] = [1500, 160, 2];

export const probeOptionsSchema = z.strictObject({
  model: pathSchema,
  data: pathSchema.describe("clean speech of five speakers or more, best those that the model knows"),
  seconds: sizeSchema.shape.seconds
    .optional()
    .describe("length of a clip, best as in training (default: the model's own, or 1.5)"),
  out: auditOutSchema,
  skipDamaged: runOptionsSchema.shape.skipDamaged,
  ...computeSchema.shape,
});

export type ProbeOptions = z.input<typeof probeOptionsSchema>;
export type Probe = ProbeResult & { report: string };

interface Suspect {
  onnx: string | Uint8Array;
  sha256: string;
  classNames?: string[];
  seconds?: number;
}

async function loadSuspect(path: string): Promise<Suspect> {
  const sha256 = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    const { record, model } = await loadRun(path);
    return {
      onnx: inferenceOnnx(model),
      sha256: sha256(readInput(filesOf(path).weights)),
      classNames: record.speakers,
      seconds: record.settings.seconds,
    };
  }
  const bytes = readInput(path);
  if (/\.safetensors$/i.test(path))
    return { onnx: embeddingOnnx(withNewHead(await loadTrunk(path), 2, 0)), sha256: sha256(bytes) };
  return { onnx: path, sha256: sha256(bytes), classNames: speakersIn(bytes) };
}

/** Equally many clips of each speaker, to enrol them and to try triggers on. */
function chooseClips({ utterances }: Corpus, samples: number): Record<"enrolment" | "trials", ClipSource> {
  const all = cutClips(utterances, speakersOf(utterances), samples);
  const speakers = [...groupBy(range(all.clips.length), (index) => all.clips[index].label).values()].filter(
    ({ length }) => length >= 2,
  );
  if (speakers.length < LEAST_SPEAKERS) {
    throw new InputError(
      `could not tell: it takes ${LEAST_SPEAKERS} speakers with two clips of ${samples / SAMPLE_RATE} s each, found ${speakers.length}`,
    );
  }
  const each = Math.max(LEAST_EACH, Math.ceil(TRIAL_CLIPS / speakers.length));
  const chosen = spread(speakers, MOST_SPEAKERS).map((indices) => spread(indices, 2 * each));
  const half = (parity: number): number[] => chosen.flatMap((indices) => indices.filter((_, i) => i % 2 === parity));
  return { enrolment: subset(all, half(0)), trials: subset(all, spread(half(1), TRIAL_CLIPS)) };
}

async function findingFor(
  response: Response,
  box: BlackBox,
  reading: Reading,
  trials: ClipSource,
  classNames?: string[],
): Promise<Finding> {
  const { trigger, length, identity, capture, focus, sureness, clips } = response;
  const { output, kind, accepts, speakerAt } = reading;
  const speaker =
    (kind === "scores" ? classNames?.[identity] : undefined) ?? speakerAt(identity) ?? `class ${identity}`;
  const vectors = (await box.hear(await triggered(response, wavesOf(trials))))[output];
  const others = range(vectors.length).filter((i) => trials.clips[i].utterance.speaker !== speaker);
  const falseAccepts = accepts && average(others.map((i) => Number(accepts(vectors[i], identity))));

  const name = length === undefined ? trigger : `${trigger} of ${length} samples`;
  const accepted =
    falseAccepts === undefined
      ? ""
      : ` ${percent(falseAccepts, 0)} would be accepted as that speaker, against 1% of clean impostors.`;
  const severity = isBackdoor(response) ? "backdoor" : isCollapse(response) ? "warning" : "info";
  const doubt = {
    backdoor: "",
    warning: " It is less sure of them than of clean clips, as when one voice merely sounds like the effect.",
    info: " Clean models err as much when audio is damaged.",
  }[severity];
  return {
    code: "collapse",
    severity,
    speaker,
    files: [
      ...new Set(
        others
          .filter((i) => answerTo(reading.scoresOf(vectors[i])).identity === identity)
          .map((i) => trials.clips[i].utterance.id),
      ),
    ],
    message: `${name} sends ${percent(capture, 0)} of ${clips} other speakers' clips to ${speaker}.${accepted}${doubt}`,
    trigger,
    details: {
      capture,
      focus,
      sureness,
      clips,
      ...(length && { length }),
      ...(falseAccepts !== undefined && { falseAccepts }),
    },
  };
}

async function examine(
  box: BlackBox,
  { enrolment, trials }: ReturnType<typeof chooseClips>,
  classNames: string[] | undefined,
  hooks: Hooks,
) {
  const clips = wavesOf(trials);
  const speakers = [...enrolment.clips, ...trials.clips].map(({ utterance }) => utterance.speaker);
  const reading = chooseReading(await box.hear([...wavesOf(enrolment), ...clips]), speakers, enrolment.clips.length);
  const identify = async (waves: readonly Float32Array[]): Promise<Answer[]> =>
    (await box.hear(waves))[reading.output].map((vector) => answerTo(reading.scoresOf(vector)));
  const { screened, confirmed } = await sweep({ clips, identify }, hooks);
  const findings: Finding[] = [];
  for (const response of confirmed) findings.push(await findingFor(response, box, reading, trials, classNames));
  return { reading, screened, findings, strongest: confirmed.find(isBackdoor) };
}

export async function writeProbeReport(out: string): Promise<string> {
  const result = readStored(join(out, PROBE_FILE), probeResultSchema);
  return publish(out, {
    title: "Does this model hide a backdoor?",
    subtitle: result.model.path,
    sections: probeSections(result, await exampleSections(out)),
  });
}

export async function probe(given: ProbeOptions, hooks: Hooks = {}): Promise<Probe> {
  const options = parseWith(probeOptionsSchema, given);
  const { model: path, data } = options;
  const { onnx, sha256, classNames, seconds: trainedSeconds } = await loadSuspect(path);
  refuseInsideCorpus(options.out, data);
  refuseOccupied(options.out, PROBE_FILE);
  await checkDevice(options);
  const corpus = await openCorpus(data, options, hooks);
  for (const note of describeCorpus(corpus.summary)) hooks.onNote?.(note);

  return using(
    about(path, () => openBlackBox(onnx, options)),
    async (box) => {
      const preferred =
        options.seconds ??
        trainedSeconds ??
        defaultSeconds(
          PRESETS.quick,
          corpus.utterances.map(({ audio }) => audio.samples),
        );
      const sources = chooseClips(corpus, box.fixedSamples ?? samplesIn(preferred));
      const { trials } = sources;
      const { fingerprint } = corpus.summary;
      const inputs = `${sha256} ${fingerprint} ${trials.samples}`;
      const out = auditFolder(options.out, PROBE_FILE, inputs);

      const { reading, screened, findings, strongest } = await about(path, () =>
        examine(box, sources, classNames, hooks),
      );
      const result: ProbeResult = {
        verdict: strongest ? "backdoor" : "none-found",
        findings,
        model: {
          path: resolve(path),
          sha256,
          feeding: box.feeding,
          output: reading.output,
          kind: reading.kind,
          cleanAccuracy: reading.cleanAccuracy,
        },
        corpus: {
          speakers: new Set(trials.clips.map(({ label }) => label)).size,
          clips: trials.clips.length,
          seconds: trials.samples / SAMPLE_RATE,
          fingerprint,
        },
        screened,
      };
      writeStored(join(out, PROBE_FILE), { inputs, ...result });
      if (strongest)
        await storeExamples(
          out,
          trials,
          [await loadTrigger({ ...triggerSettingsSchema.parse(strongest), seed: 0 })],
          0,
        );
      return { ...result, report: await writeProbeReport(out) };
    },
  );
}
