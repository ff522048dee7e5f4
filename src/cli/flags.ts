/** Command-line flags from a settings schema, so that each setting is declared once. */
import { type Command, Option } from "commander";
import { z } from "zod";
import { fromText, isNumeric, unwrap } from "../base/text-settings.js";
import { flagFor } from "./flag-names.js";

function optionFor(key: string, schema: z.ZodType): Option {
  const { core, description = "" } = unwrap(schema);
  const flag = flagFor(key);
  if (core instanceof z.ZodBoolean) return new Option(flag, description);

  const isList = core instanceof z.ZodArray;
  const item = isList ? (core.element as z.ZodType) : core;
  const choices = item instanceof z.ZodEnum ? `: ${item.options.join(", ")}` : "";
  const absent = schema.safeParse(undefined);
  const fallback = absent.data === undefined ? "" : ` (default: ${absent.data})`;
  return new Option(
    `${flag} <${isNumeric(item) ? "number" : "value"}${isList ? "..." : ""}>`,
    `${description}${choices}${absent.success ? fallback : " (required)"}`,
  )
    .argParser<unknown>((text, earlier = []) =>
      isList ? [...(earlier as unknown[]), fromText(item, text)] : fromText(item, text),
    )
    .makeOptionMandatory(!absent.success);
}

/** A flag for each of the schema's keys, apart from those given as positional arguments. */
export function addFlags(command: Command, schema: z.ZodObject, positional: readonly string[] = []): Command {
  for (const [key, field] of Object.entries(schema.shape)) {
    if (!positional.includes(key)) command.addOption(optionFor(key, field));
  }
  return command.option("--json", "print one JSON value on stdout");
}
