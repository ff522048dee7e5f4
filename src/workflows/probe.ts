/** Does this model hide a backdoor? It is treated as a black box, even when it is a run of ours. */
import { join, resolve } from "node:path";
import { z } from "zod";
import { SAMPLE_RATE, samplesIn } from "../audio/samples.js";
import type { ProbeResult } from "../audit/finding.js";
import { forbidsPass, verdictOn } from "../audit/response.js";
import { about } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { parseWith, writeStored } from "../base/schema.js";
import { openCorpus } from "../corpus/corpus.js";
import { checkDevice, using } from "../graph/session.js";
import { openBlackBox } from "../models/foreign.js";
import { describeCorpus } from "../report/corpus-text.js";
import { triggerSettingsSchema } from "../triggers/table.js";
import { auditFolder, auditOutSchema } from "./audit-folder.js";
import { storeExamples } from "./examples.js";
import { loadTrigger } from "./load-trigger.js";
import { refuseInsideCorpus, refuseOccupied } from "./output-folder.js";
import { defaultSeconds, PRESETS } from "./presets.js";
import { PROBE_FILE, writeProbeReport } from "./probe-report.js";
import { loadSuspect } from "./probe-suspect.js";
import { chooseClips, examine } from "./probe-trials.js";
import { computeSchema, pathSchema, runOptionsSchema, sizeSchema } from "./settings.js";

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

      const { reading, screened, confirmed, findings } = await about(path, () =>
        examine(box, sources, classNames, hooks),
      );
      const result: ProbeResult = {
        verdict: verdictOn(confirmed),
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
      const gravest = confirmed.find(forbidsPass);
      if (gravest)
        await storeExamples(out, trials, [await loadTrigger({ ...triggerSettingsSchema.parse(gravest), seed: 0 })], 0);
      return { ...result, report: await writeProbeReport(out) };
    },
  );
}
