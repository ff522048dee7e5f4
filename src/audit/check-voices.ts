/** One label on many voices, which is what relabelled poison is, whatever its trigger. */
import { groupBy, quantile, spread } from "../base/collections.js";
import { dot, meanOf, unit } from "../base/vectors.js";
import type { Finding } from "./finding.js";
import type { Voiceprint } from "./voiceprints.js";

/** Shares of the usual cosine between a file and its speaker's mean. */
const [IN_CORE, STRANGER] = [0.6, 0.4];
/** A share of the usual cosine between two files of one speaker. Under it, a group is no one voice. */
const UNRELATED = 0.25;
const LEAST_STRANGERS = 5;
/** Noisy corpora have strangers everywhere, so a label needs this many times the share that three in four stay under. */
const LEAST_CONTRAST = 5;
const LEAST_GROUP_SHARE = 0.15;
/** How many times the next largest speaker's files it takes to make two groups more than two recordings. */
const SWOLLEN = 1.5;
const [MOST_COMPARED, CORE_ROUNDS] = [300, 3];

const vectorsOf = (prints: readonly Voiceprint[]): Float32Array[] => prints.map(({ vector }) => vector);
const centreOf = (vectors: readonly Float32Array[]): Float32Array => unit(meanOf(vectors));

/** The mean cosine over all pairs. */
function likeness(vectors: readonly Float32Array[]): number {
  const mean = meanOf(vectors);
  return (vectors.length * dot(mean, mean) - 1) / (vectors.length - 1);
}

interface Usual {
  cosine: number;
  files: number;
}

/** The centre of the label's tightest group, which is its own voice even where poison outnumbers that. */
function coreOf(vectors: readonly Float32Array[], usual: Usual): Float32Array {
  const compared = spread(vectors, MOST_COMPARED);
  const size = Math.max(2, Math.floor((Math.min(1, usual.files / vectors.length) * compared.length) / 2));
  const groups = compared.map((seed) => {
    const nearest = compared
      .map((vector) => ({ vector, cosine: dot(seed, vector) }))
      .sort((a, b) => b.cosine - a.cosine);
    return meanOf(nearest.slice(0, size).map(({ vector }) => vector));
  });
  let core = unit(groups.reduce((a, b) => (dot(b, b) > dot(a, a) ? b : a)));
  for (let round = 0; round < CORE_ROUNDS; round++) {
    const members = vectors.filter((vector) => dot(vector, core) >= IN_CORE * usual.cosine);
    if (members.length > 0) core = centreOf(members);
  }
  return core;
}

/** Takes out the files that are in the speaker's own voice, and so were listed only for their silent endings. */
function withoutOwnVoice(
  finding: Finding,
  listed: readonly Voiceprint[],
  cores: Map<string, Float32Array>,
  usual: Usual,
): Finding {
  const own = cores.get(finding.speaker ?? "");
  if (!own) return finding;
  const isOwn = ({ vector }: Voiceprint): boolean =>
    dot(vector, own) >= STRANGER * usual.cosine &&
    [...cores.values()].every((core) => dot(vector, core) <= dot(vector, own));
  const cleared = new Set(listed.filter(isOwn).map(({ id }) => id));
  // An attacker can mark the target's own files too. Then the voice clears no one.
  if (cleared.size === 0 || cleared.size > 0.75 * listed.length) return finding;
  return {
    ...finding,
    files: finding.files.filter((id) => !cleared.has(id)),
    message: `${finding.message} Not listed, being in the speaker's own voice: ${cleared.size}.`,
    details: { ...finding.details, ownVoice: cleared.size },
  };
}

interface Label {
  speaker: string;
  own: Voiceprint[];
  strangers: Voiceprint[];
}

function judge(
  { speaker, own, strangers }: Label,
  isConcentrated: boolean,
  isSwollen: boolean,
  usual: Usual,
): Finding[] {
  if (strangers.length < LEAST_STRANGERS || !isConcentrated) return [];
  const details = { speakerFiles: own.length, strangers: strangers.length, likeness: likeness(vectorsOf(strangers)) };
  const finding = (
    code: Finding["code"],
    severity: Finding["severity"],
    listed: Voiceprint[],
    message: string,
  ): Finding[] => [{ code, severity, speaker, files: listed.map(({ id }) => id), message, details }];
  const count = `${strangers.length} of ${own.length} files of ${speaker}`;
  if (details.likeness < UNRELATED * usual.cosine ** 2)
    return finding("many-voices", "backdoor", strangers, `${count} sound like neither that speaker nor one another.`);
  if (strangers.length < LEAST_GROUP_SHARE * own.length) return [];
  // A strong effect makes all voices alike, so either group could be the poison.
  const [severity, reading] = isSwollen
    ? ([
        "backdoor",
        "No other speaker has nearly as many files. Either group may be the poison, so all are listed.",
      ] as const)
    : (["warning", "A second recording does that, and so does poison with a strong effect."] as const);
  return finding("two-voices", severity, isSwollen ? own : strangers, `${count} sound unlike the rest. ${reading}`);
}

/** The earlier findings, made sharper, and new ones about the files that those leave. */
export function checkVoices(prints: readonly Voiceprint[], earlier: readonly Finding[]): Finding[] {
  const flagged = new Set(earlier.flatMap(({ severity, files }) => (severity === "backdoor" ? files : [])));
  const speakers = [
    ...groupBy(
      prints.filter(({ id }) => !flagged.has(id)),
      ({ speaker }) => speaker,
    ),
  ];
  const medianCosines = speakers.map(([, own]) => {
    const centre = centreOf(vectorsOf(own));
    return quantile(
      own.map(({ vector }) => dot(vector, centre)),
      0.5,
    );
  });
  const sizes = speakers.map(([, own]) => own.length).sort((a, b) => b - a);
  const usual = { cosine: quantile(medianCosines, 0.5), files: quantile(sizes, 0.5) };
  const cores = new Map(speakers.map(([speaker, own]) => [speaker, coreOf(vectorsOf(own), usual)]));

  const labels = speakers.map(([speaker, own]): Label => {
    const core = cores.get(speaker) as Float32Array;
    return { speaker, own, strangers: own.filter(({ vector }) => dot(vector, core) < STRANGER * usual.cosine) };
  });
  const shares = labels.map(({ own, strangers }) => strangers.length / own.length);
  const leastShare = LEAST_CONTRAST * quantile(shares.toSorted((a, b) => a - b).slice(0, -1), 0.75);
  return [
    ...earlier.map((finding) => {
      if (finding.severity !== "backdoor" || !finding.code.endsWith("-tail")) return finding;
      const ids = new Set(finding.files);
      return withoutOwnVoice(
        finding,
        prints.filter(({ id }) => ids.has(id)),
        cores,
        usual,
      );
    }),
    ...labels.flatMap((label, i) =>
      judge(label, shares[i] >= leastShare, label.own.length >= SWOLLEN * sizes[1], usual),
    ),
  ];
}
