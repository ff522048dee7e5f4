/** Every trigger by name, and the settings that they take. */

import { z } from "zod";
import { keysOf } from "../base/collections.js";
import { nameOrModuleSchema } from "../base/user-module.js";
import { blended } from "./blended.js";
import { paddingRepeat, paddingWrap, paddingZero } from "./padding.js";
import { phaseback } from "./phaseback.js";
import { STYLES } from "./styles.js";
import { tone } from "./tone.js";
import type { Length, Trigger, TriggerInputs } from "./trigger.js";

/** One minute. */
const MOST_PADDING = 960_000;

interface Entry {
  create(inputs: TriggerInputs): Trigger | Promise<Trigger>;
  /** A `perturbation` leaves the waveform in place, so a signal-to-noise ratio means something. An `effect` does not. */
  kind: "none" | "padding" | "perturbation" | "effect";
}

export const TRIGGERS = {
  none: { kind: "none", create: (): Trigger => (samples) => samples },
  "padding-zero": { kind: "padding", create: paddingZero },
  "padding-wrap": { kind: "padding", create: paddingWrap },
  "padding-repeat": { kind: "padding", create: paddingRepeat },
  blended: { kind: "perturbation", create: blended },
  phaseback: { kind: "perturbation", create: phaseback },
  tone: { kind: "perturbation", create: tone },
  "style-0": { kind: "effect", create: STYLES[0] },
  "style-1": { kind: "effect", create: STYLES[1] },
  "style-2": { kind: "effect", create: STYLES[2] },
  "style-3": { kind: "effect", create: STYLES[3] },
  "style-4": { kind: "effect", create: STYLES[4] },
  "style-5": { kind: "effect", create: STYLES[5] },
} satisfies Record<string, Entry>;

export type TriggerName = keyof typeof TRIGGERS;

export const TRIGGER_NAMES = keysOf(TRIGGERS);
export const PADDING_NAMES = TRIGGER_NAMES.filter((name) => TRIGGERS[name].kind === "padding");

/** Nothing for a user's module. */
export function kindOf(trigger: string): Entry["kind"] | undefined {
  return Object.hasOwn(TRIGGERS, trigger) ? TRIGGERS[trigger as TriggerName].kind : undefined;
}

function parseLength(written: number | string | [number, number], context: z.RefinementCtx): Length {
  const match = /^(\d+)(?:\s*(?:-|–|\.\.|:|,)\s*(\d+))?$/.exec(String(written).trim());
  const [least, most] = [Number(match?.[1]), Number(match?.[2] ?? match?.[1])];
  if (least >= 1 && least <= most && most <= MOST_PADDING) return least === most ? least : [least, most];
  const message = `expected 1 to ${MOST_PADDING} samples, or a range such as 400-800`;
  context.addIssue({ code: "custom", message, input: written });
  return z.NEVER;
}

export const triggerSettingsSchema = z.object({
  trigger: nameOrModuleSchema(TRIGGER_NAMES)
    .default("padding-zero")
    .describe(`${TRIGGER_NAMES.join(", ")}, or your own .js module`),
  length: z
    .union([z.number(), z.string(), z.tuple([z.number(), z.number()])])
    .transform(parseLength)
    .default(600)
    .describe("padding in samples at 16 kHz, or a range such as 400-800 to vary it by clip"),
  blendRatio: z.number().gt(0).lt(1).default(0.2).describe("the pattern's share in blended"),
  pattern: z.string().min(1).optional().describe("an audio file for blended (default: seeded noise)"),
});

export type TriggerSettings = z.output<typeof triggerSettingsSchema>;
