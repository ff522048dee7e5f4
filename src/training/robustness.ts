/** The shape of a backdoor's results away from the conditions that it was trained in. */
import { z } from "zod";
import { rateSchema } from "./rates.js";

export const robustnessSchema = z.object({
  /** `untriggered` is the share of other speakers' clean clips that are given the target. */
  lines: z.array(
    z.object({ line: z.string(), title: z.string(), benign: rateSchema, attack: rateSchema, untriggered: rateSchema }),
  ),
  /** The share of other speakers' audio that is given the target, after handling that is not the attacker's clip. */
  handling: z.array(z.object({ handling: z.string(), title: z.string(), toTarget: rateSchema })),
});

export type Robustness = z.infer<typeof robustnessSchema>;
