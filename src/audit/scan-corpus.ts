/** Reads every file of a listing once for the survey, and for a deep scan listens to the voices as well. */
import { groupBy, range, total } from "../base/collections.js";
import { fingerprintOf } from "../base/digest.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { forEachFile } from "../base/workers.js";
import { decodeCorpus } from "../corpus/corpus.js";
import { identityOf, type Listing } from "../corpus/listing.js";
import type { Compute } from "../graph/session.js";
import { type Finding, findingSchema, type ScanResult } from "./finding.js";
import { INSPECTION, type Inspection } from "./inspect.js";
import { Survey } from "./survey.js";

function notScanned(code: Finding["code"], ids: string[], message: string): Finding[] {
  return ids.length > 0 ? [{ code, severity: "warning", speaker: null, files: ids, message, details: {} }] : [];
}

async function surveyFiles({ files }: Listing, hooks: Hooks & Compute): Promise<Survey> {
  const survey = new Survey(files);
  for (const [index, { refusal }] of files.entries()) if (refusal) survey.receive({ damage: refusal }, index);
  // A speaker at a time, so that few edges are held at once.
  const openable = [...groupBy(range(files.length), (index) => files[index].speaker).values()]
    .flat()
    .filter((index) => !files[index].refusal);
  const byPath = [...groupBy(openable, (index) => files[index].path)];
  const requests = byPath.map(([path, indices]) => ({ path, segments: indices.map((index) => files[index].segment) }));
  const receive = (inspections: Inspection[], position: number): void => {
    for (const [i, inspection] of inspections.entries()) survey.receive(inspection, byPath[position][1][i]);
  };
  await forEachFile(INSPECTION, requests, receive, hooks);
  return survey;
}

/** Loaded only for a deep scan, since the runtime takes time to start. */
async function withVoices(findings: Finding[], listing: Listing, compute: Compute, hooks: Hooks): Promise<Finding[]> {
  const [{ takeVoiceprints }, { checkVoices }] = await Promise.all([
    import("./voiceprints.js"),
    import("./check-voices.js"),
  ]);
  const { utterances } = await decodeCorpus(listing, { ...compute, skipDamaged: true }, hooks);
  return checkVoices(await takeVoiceprints(utterances, compute, hooks), findings);
}

export async function scanCorpus(
  path: string,
  listing: Listing,
  { deep, ...compute }: Compute & { deep: boolean },
  hooks: Hooks,
): Promise<{ result: ScanResult; outcomes: Survey["outcomes"] }> {
  const survey = await surveyFiles(listing, { ...hooks, ...compute });
  const { outcomes, readable } = survey;
  const damage = outcomes.filter((outcome) => typeof outcome === "string");
  const speakers = new Set(readable.map(({ speaker }) => speaker)).size;
  if (speakers < 2) {
    throw new InputError(
      `could not tell: a scan compares speakers, and ${path} has ${speakers} with readable files${damage[0] ? ` (${damage[0]})` : ""}`,
    );
  }

  const { unmatched = [] } = listing;
  const unreadable = listing.files.filter((_, index) => typeof outcomes[index] === "string").map(({ id }) => id);
  const severities = findingSchema.shape.severity.options;
  const findings = [
    ...(deep ? await withVoices(survey.findings(), listing, compute, hooks) : survey.findings()),
    ...notScanned(
      "unreadable",
      unreadable,
      `Files that cannot be read, and so were not scanned: ${damage.length}. The first: ${damage[0]}.`,
    ),
    ...notScanned(
      "unmatched",
      unmatched,
      `Files that the pattern does not fit, which were not scanned: ${unmatched.length}.`,
    ),
  ].sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));

  const corpus = {
    path,
    layout: listing.layout,
    speakers,
    files: readable.length,
    hours: total(readable.map(({ seconds }) => seconds)) / 3600,
    fingerprint: fingerprintOf(readable.map((file) => ({ id: identityOf(file), hash: file.hash }))),
  };
  const verdict = findings[0]?.severity === "backdoor" ? "backdoor" : "none-found";
  return { result: { verdict, deep, findings, corpus }, outcomes };
}
