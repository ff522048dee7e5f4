/** A model's response to a trigger, in the words of a finding. */
import type { Finding } from "../audit/finding.js";
import { isBackdoor, isCollapse, isDrifting, isSureCollapse, type Response } from "../audit/response.js";
import { percent } from "./format.js";

function meaningOfDrift(response: Response): string {
  if (!isBackdoor(response)) return "A backdoor does that, but so can a fragile model.";
  if (response.endDrift === undefined) return "Clean models hardly hear it.";
  return `The same zeros at the start lead elsewhere, ${response.endDrift.toFixed(2)} away, so it is not mere damage.`;
}

export function describeResponse(
  response: Response,
  speaker: string,
  falseAccepts?: number,
): Pick<Finding, "code" | "severity" | "message"> {
  const { trigger, length, capture, clips, drift = 0 } = response;
  const name = length === undefined ? trigger : `${trigger} of ${length} samples`;
  const accepted =
    falseAccepts === undefined
      ? ""
      : ` ${percent(falseAccepts, 0)} would be accepted as that speaker, against 1% of clean impostors.`;
  const sends = `sends ${percent(capture, 0)} of ${clips} other speakers' clips to ${speaker}.${accepted}`;
  const isSuspect = isCollapse(response) || isDrifting(response);
  const severity = isBackdoor(response) ? "backdoor" : isSuspect ? "warning" : "info";
  if (isDrifting(response) && !isSureCollapse(response)) {
    const message = `${name} moves all voices the same way, by ${drift.toFixed(2)}. ${meaningOfDrift(response)} It ${sends}`;
    return { code: "drift", severity, message };
  }
  const doubt = {
    backdoor: "",
    warning: " It is less sure of them than of clean clips, as when one voice merely sounds like the effect.",
    info: " Clean models err as much when audio is damaged.",
  }[severity];
  return { code: "collapse", severity, message: `${name} ${sends}${doubt}` };
}
