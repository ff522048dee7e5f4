/** Flags and study files give every setting as text. Its schema says what that text is. */
import { z } from "zod";

/** The schema under any `optional` and `default`, and the nearest description on the way. */
export function unwrap(schema: z.ZodType): { core: z.ZodType; description?: string } {
  if (!(schema instanceof z.ZodOptional || schema instanceof z.ZodDefault))
    return { core: schema, description: schema.description };
  const inner = unwrap(schema.unwrap() as z.ZodType);
  return { core: inner.core, description: schema.description ?? inner.description };
}

export function isNumeric(schema: z.ZodType): boolean {
  const { core } = unwrap(schema);
  return core instanceof z.ZodNumber || core instanceof z.ZodLiteral;
}

/** Text that does not fit stays text, for the schema to refuse by name. */
export function fromText(schema: z.ZodType, text: string): unknown {
  const { core } = unwrap(schema);
  const word = text.trim().toLowerCase();
  if (core instanceof z.ZodBoolean) return z.stringbool().safeParse(word).data ?? text;
  if (isNumeric(core)) {
    const number = Number(word.replace(/\s*%$/, "e-2"));
    return word === "" || Number.isNaN(number) ? text : number;
  }
  // Names such as ECAPA-TDNN are read in any case. Paths and ids, which fit as written, are not touched.
  return !core.safeParse(text).success && core.safeParse(word).success ? word : text;
}
