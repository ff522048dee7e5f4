/** How `scan` and `probe` end. */
import type { Finding } from "../audit/finding.js";
import { listSome } from "../base/errors.js";

const EXIT_CODE_OF = { "none-found": 0, backdoor: 1, "could-not-tell": 2 };
const INDENT = 10;

export const EXIT_CODES = "\nThe exit code is 1 if a backdoor is found, and 2 if it could not tell.";

export function describeAudit({ findings, report }: { findings: Finding[]; report: string }, verdict: string): string {
  const lines = findings.flatMap(({ severity, message, files }) => [
    severity.padEnd(INDENT) + message,
    ...(files.length > 0 ? [" ".repeat(INDENT) + listSome(files, 2)] : []),
    "",
  ]);
  return ["", ...lines, verdict, `Report: ${report}`].join("\n");
}

export function setExitCode({ verdict }: { verdict: keyof typeof EXIT_CODE_OF }): void {
  process.exitCode = EXIT_CODE_OF[verdict];
}
