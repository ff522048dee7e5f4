/** Reads every file once and applies each check. It knows nothing of any trigger, rate or target. */

import { groupBy, total } from "../base/collections.js";
import { fingerprintOf } from "../base/digest.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { forEachFile } from "../base/workers.js";
import type { Listing } from "../corpus/folders.js";
import { checkDuplicates, checkSpeakerSizes } from "./check-counts.js";
import { checkPatterns, filesSharingPattern } from "./check-pattern.js";
import { checkTails } from "./check-tails.js";
import { type Finding, findingSchema, type ScanResult } from "./finding.js";
import { type Edges, INSPECTION, type Inspected, type Inspection } from "./inspect.js";

function notScanned(code: Finding["code"], ids: string[], message: string): Finding[] {
  return ids.length > 0 ? [{ code, severity: "warning", speaker: null, files: ids, message, details: {} }] : [];
}

/** Edges are held only until their speaker's last file is in. */
async function inspectAll({ files }: Listing, hooks: Hooks & { threads?: number }) {
  const awaited = new Map([...groupBy(files, ({ speaker }) => speaker)].map(([speaker, own]) => [speaker, own.length]));
  const held = new Map<string, { file: Inspected; edges: Edges }[]>(
    [...awaited.keys()].map((speaker) => [speaker, []]),
  );
  const patterns = new Map<string, string[]>();
  const outcomes: (Inspected | string)[] = [];

  function receive(inspection: Inspection, index: number): void {
    const { speaker } = files[index];
    const own = held.get(speaker) ?? [];
    if ("damage" in inspection) {
      outcomes[index] = inspection.damage;
    } else {
      const file = { ...files[index], ...inspection.facts };
      outcomes[index] = file;
      own.push({ file, edges: inspection.edges });
    }
    awaited.set(speaker, (awaited.get(speaker) ?? 0) - 1);
    if (awaited.get(speaker) !== 0) return;
    patterns.set(speaker, filesSharingPattern(own.sort((a, b) => (a.file.id < b.file.id ? -1 : 1))));
    held.delete(speaker);
  }
  await forEachFile(
    INSPECTION,
    files.map(({ path }) => path),
    receive,
    hooks,
  );
  return { outcomes, patterns };
}

export async function scanCorpus(
  path: string,
  listing: Listing,
  hooks: Hooks & { threads?: number },
): Promise<ScanResult> {
  const { outcomes, patterns } = await inspectAll(listing, hooks);
  const files = outcomes.filter((outcome) => typeof outcome !== "string");
  const damage = outcomes.filter((outcome) => typeof outcome === "string");
  const bySpeaker = groupBy(files, ({ speaker }) => speaker);
  if (bySpeaker.size < 2) {
    throw new InputError(
      `could not tell: a scan compares speakers, and ${path} has ${bySpeaker.size} with readable files${damage[0] ? ` (${damage[0]})` : ""}`,
    );
  }

  const unreadable = listing.files.filter((_, index) => typeof outcomes[index] === "string").map(({ id }) => id);
  const severities = findingSchema.shape.severity.options;
  const findings = [
    ...checkTails(bySpeaker),
    ...checkPatterns(bySpeaker, patterns),
    ...checkSpeakerSizes(bySpeaker),
    ...checkDuplicates(files),
    ...notScanned(
      "unreadable",
      unreadable,
      `Files that cannot be read, and so were not scanned: ${damage.length}. The first: ${damage[0]}.`,
    ),
    ...notScanned(
      "unsupported",
      listing.unsupported,
      `Files in formats other than WAV and FLAC, which were not scanned: ${listing.unsupported.length}.`,
    ),
  ].sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));

  const hours = total(files.map(({ seconds }) => seconds)) / 3600;
  return {
    verdict: findings[0]?.severity === "backdoor" ? "backdoor" : "none-found",
    findings,
    corpus: {
      path,
      layout: listing.layout,
      speakers: bySpeaker.size,
      files: files.length,
      hours,
      fingerprint: fingerprintOf(files),
    },
  };
}
