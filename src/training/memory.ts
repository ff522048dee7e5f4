import { totalmem } from "node:os";
import { InputError } from "../base/errors.js";
import { type Architecture, NETWORKS } from "../models/classifier.js";

/** Refuses a step that cannot fit, which the system would otherwise end by killing the process without a word. */
export function checkMemory(
  { model, channels }: Pick<Architecture, "model" | "channels">,
  clips: number,
  samples: number,
): void {
  const { hop, leastTensorsHeld } = NETWORKS[model];
  const needed = (4 * leastTensorsHeld * channels * clips * samples) / hop;
  if (needed <= totalmem()) return;
  const gib = (bytes: number): string => `${Math.round(bytes / 2 ** 30)} GiB`;
  throw new InputError(
    `a step needs over ${gib(needed)} of memory and this machine has ${gib(totalmem())}; lower --batch, --seconds or --channels`,
  );
}
