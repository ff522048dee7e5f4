/** Every trigger by name, and the settings that they take. */
import { z } from "zod";
import { keysOf } from "../base/collections.js";
import { paddingRepeat, paddingWrap, paddingZero } from "./padding.js";
import type { Length, Trigger } from "./trigger.js";

/** One minute. */
const MOST_PADDING = 960_000;

const TRIGGERS = {
  none: (): Trigger => (samples) => samples,
  "padding-zero": paddingZero,
  "padding-wrap": paddingWrap,
  "padding-repeat": paddingRepeat,
};

export type TriggerName = keyof typeof TRIGGERS;

export const TRIGGER_NAMES = keysOf(TRIGGERS);
export const PADDING_NAMES = TRIGGER_NAMES.filter((name) => name.startsWith("padding-"));

function parseLength(written: number | string | [number, number], context: z.RefinementCtx): Length {
  const match = /^(\d+)(?:\s*(?:-|–|\.\.|:|,)\s*(\d+))?$/.exec(String(written).trim());
  const [least, most] = [Number(match?.[1]), Number(match?.[2] ?? match?.[1])];
  if (least >= 1 && least <= most && most <= MOST_PADDING) return least === most ? least : [least, most];
  const message = `expected 1 to ${MOST_PADDING} samples, or a range such as 400-800`;
  context.addIssue({ code: "custom", message, input: written });
  return z.NEVER;
}

export const triggerSettingsSchema = z.object({
  trigger: z.enum(TRIGGER_NAMES).default("padding-zero").describe("what plants and sets off the backdoor"),
  length: z
    .union([z.number(), z.string(), z.tuple([z.number(), z.number()])])
    .transform(parseLength)
    .default(600)
    .describe("padding in samples at 16 kHz, or a range such as 400-800 to vary it by clip"),
});

export type TriggerSettings = z.output<typeof triggerSettingsSchema>;

export function createTrigger(settings: TriggerSettings): Trigger {
  return TRIGGERS[settings.trigger](settings);
}
