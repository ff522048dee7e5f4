/** Command-line flags from a settings schema, so that each setting is declared once. */
import { type Command, Option } from "commander";
import { z } from "zod";

/** The schema under any `optional` and `default`, and the nearest description on the way. */
function unwrap(schema: z.ZodType): { core: z.ZodType; description?: string } {
  if (!(schema instanceof z.ZodOptional || schema instanceof z.ZodDefault))
    return { core: schema, description: schema.description };
  const inner = unwrap(schema.unwrap() as z.ZodType);
  return { core: inner.core, description: schema.description ?? inner.description };
}

/** Text that is no number stays text, for the schema to refuse by name. */
function toNumber(text: string): number | string {
  return text.trim() === "" || Number.isNaN(Number(text)) ? text : Number(text);
}

function optionFor(key: string, schema: z.ZodType): Option {
  const { core, description = "" } = unwrap(schema);
  const flag = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  if (core instanceof z.ZodBoolean) return new Option(flag, description);

  const isNumber = core instanceof z.ZodNumber || core instanceof z.ZodLiteral;
  const choices = core instanceof z.ZodEnum ? `: ${core.options.join(", ")}` : "";
  const absent = schema.safeParse(undefined);
  const fallback = absent.data === undefined ? "" : ` (default: ${absent.data})`;
  const option = new Option(`${flag} <${isNumber ? "number" : "value"}>`, `${description}${choices}${fallback}`);
  return (isNumber ? option.argParser(toNumber) : option).makeOptionMandatory(!absent.success);
}

/** A flag for each of the schema's keys, apart from those given as positional arguments. */
export function addFlags(command: Command, schema: z.ZodObject, positional: readonly string[] = []): Command {
  for (const [key, field] of Object.entries(schema.shape)) {
    if (!positional.includes(key)) command.addOption(optionFor(key, field));
  }
  return command.option("--json", "print one JSON value on stdout");
}
