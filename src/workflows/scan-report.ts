/** A scan's folder: its result, a few of the flagged files' edges, and the report made from both. */

import { join } from "node:path";
import { z } from "zod";
import { readAudio } from "../audio/files.js";
import { fromInt16, SAMPLE_RATE, samplesIn, toInt16 } from "../audio/samples.js";
import { type ScanResult, scanResultSchema } from "../audit/finding.js";
import { findTails, TAIL_KINDS } from "../audit/tails.js";
import { bytesOf, spread } from "../base/collections.js";
import { readStored, writeStored } from "../base/schema.js";
import { boundsOf, type CorpusFile, type Listing } from "../corpus/listing.js";
import type { Block } from "../report/document.js";
import { scanSections } from "../report/sections/scan.js";
import { publish } from "./publish.js";

export const SCAN_FILE = "scan.json";
const [FINDINGS_SHOWN, FILES_SHOWN, EXCERPT] = [5, 3, samplesIn(2)];

/** The audio is kept inside the JSON, so that a scan's folder is never mistaken for a speaker. */
const storedScanSchema = scanResultSchema.extend({
  evidence: z.array(z.object({ file: z.string(), padding: z.int().optional(), pcm16: z.base64() })),
});

async function samplesOf({ path, segment }: CorpusFile): Promise<Float32Array> {
  const { samples, sourceRate } = await readAudio(path);
  if (!segment) return samples;
  return samples.subarray(...boundsOf(segment, { length: samples.length, rate: SAMPLE_RATE, sourceRate }));
}

export async function storeScan(out: string, result: ScanResult, listing: Listing): Promise<void> {
  const evidence: z.output<typeof storedScanSchema>["evidence"] = [];
  for (const { code, files } of result.findings
    .filter(({ severity }) => severity === "backdoor")
    .slice(0, FINDINGS_SHOWN)) {
    const kind = TAIL_KINDS.find((name) => code === `${name}-tail`);
    const shown = spread(files, FILES_SHOWN);
    for (const file of listing.files.filter(({ id }) => shown.includes(id))) {
      const samples = await samplesOf(file);
      const excerpt = kind ? samples.subarray(-EXCERPT) : samples.subarray(0, EXCERPT);
      evidence.push({
        file: file.id,
        padding: kind && findTails(samples).dithered[kind]?.length,
        pcm16: bytesOf(toInt16(excerpt)).toString("base64"),
      });
    }
  }
  writeStored(join(out, SCAN_FILE), { inputs: result.corpus.fingerprint, ...result, evidence });
}

export async function writeScanReport(out: string): Promise<string> {
  const result = readStored(join(out, SCAN_FILE), storedScanSchema);
  const blocks: Block[] = [];
  for (const { file, padding, pcm16 } of result.evidence) {
    // The plotting library is slow to load, and a clean corpus does not need it.
    const { spectrogramFigure, waveformFigure } = await import("../report/signal-figures.js");
    const samples = fromInt16(new Int16Array(new Uint8Array(Buffer.from(pcm16, "base64")).buffer));
    const ending = {
      samples,
      join: padding === undefined ? undefined : Math.max(0, samples.length - padding),
      isWhole: padding === undefined,
    };
    const figures = [
      {
        name: `waveform-${file}`,
        caption: `${file}${padding ? ": the padding begins at the dashed line" : ""}`,
        svg: waveformFigure(ending),
      },
      {
        name: `spectrogram-${file}`,
        caption: "The same stretch, over 80 dB",
        svg: await spectrogramFigure(ending, samples),
      },
    ];
    blocks.push({ kind: "figures", figures }, { kind: "player", label: file, samples });
  }
  return publish(out, {
    title: "Is this corpus poisoned?",
    subtitle: result.corpus.path,
    sections: scanSections(result, blocks),
  });
}
