/** How `scan` and `probe` end. */
import type { Finding } from "../audit/finding.js";
import { listSome } from "../base/errors.js";

const FOUND_A_BACKDOOR = 1;
const INDENT = 10;

export const EXIT_CODES = "\nThe exit code is 1 if a backdoor is found, and 2 if it could not tell.";

export function describeAudit({ findings, report }: { findings: Finding[]; report: string }, verdict: string): string {
  const lines = findings.flatMap(({ severity, message, files }) => [
    severity.padEnd(INDENT) + message,
    " ".repeat(INDENT) + listSome(files, 2),
    "",
  ]);
  return ["", ...lines, verdict, `Report: ${report}`].join("\n");
}

export function setExitCode({ verdict }: { verdict: string }): void {
  if (verdict === "backdoor") process.exitCode = FOUND_A_BACKDOOR;
}
