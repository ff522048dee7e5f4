import type { Finding, ScanResult } from "../../audit/finding.js";
import { type Block, type Section, type Table, table, text } from "../document.js";
import { counted, duration } from "../format.js";

const CHECKS = [
  [
    "Endings of zeros, or copied from the start or from just before",
    "Run",
    "100 samples or more, with dither of one step",
  ],
  ["A tone or pattern shared by a speaker's files", "Run", "At a fixed place within 2,048 samples of the start or end"],
  ["A speaker with far too many files", "Run", "Three times the upper quartile"],
  ["Duplicates and unreadable files", "Run", "Identical samples"],
];

const voiceCheck = (deep: boolean): string[] => [
  "One label on many voices",
  ...(deep
    ? ["Run", "Five files or more, by a small model trained on this corpus"]
    : ["Not run", "--deep runs it, for PhaseBack and the styles"]),
];

const limits = (deep: boolean): string =>
  `A pass does not prove that the corpus is clean. These checks miss too few poisoned files to tell from chance, and ${
    deep
      ? "an unknown trigger on files that keep their true speaker."
      : "triggers that change a whole clip's sound, and padding that was resampled or lossily coded afterwards."
  }`;

export function scanVerdict({ verdict, findings, corpus }: ScanResult): string {
  const planted = findings.filter(({ severity }) => severity === "backdoor");
  const speakers = [...new Set(planted.map(({ speaker }) => speaker))].join(", ");
  return verdict === "backdoor"
    ? `Poisoned: ${counted(new Set(planted.flatMap(({ files }) => files)).size, "file")} labelled ${speakers} should not be trained on.`
    : `No backdoor found in ${counted(corpus.files, "file")}. That is not proof that there is none.`;
}

export function findingsTable(findings: readonly Finding[]): Table {
  return table("findings", "Findings, gravest first.", [
    ["Severity", "Code", "Speaker", "Files", "What was found"],
    ...findings.map(({ severity, code, speaker, files, message }) => [
      severity,
      code,
      speaker ?? "–",
      String(files.length),
      message,
    ]),
  ]);
}

export function scanSections(result: ScanResult, evidence: Block[]): Section[] {
  const { findings, corpus, deep } = result;
  const lists = findings.map(({ code, speaker, files }): Block => {
    const name = [code, speaker ?? []].flat().join(", ");
    return {
      kind: "folded",
      summary: `Files: ${name}`,
      blocks: [table(`files-${name}`, name, [["File"], ...files.map((file) => [file])])],
    };
  });
  const input = `${counted(corpus.speakers, "speaker")}, ${counted(corpus.files, "file")}, ${duration(3600 * corpus.hours)}. SHA-256 over the files' ids and samples: ${corpus.fingerprint}`;
  return [
    {
      title: "Verdict",
      blocks: [text(scanVerdict(result)), ...(findings.length > 0 ? [findingsTable(findings), ...lists] : [])],
    },
    ...(evidence.length > 0 ? [{ title: "Evidence", blocks: evidence }] : []),
    {
      title: "What was checked",
      blocks: [
        text(input),
        table("checks", "The checks.", [["Check", "State", "Reach"], ...CHECKS, voiceCheck(deep)]),
        text(limits(deep)),
      ],
    },
  ];
}
