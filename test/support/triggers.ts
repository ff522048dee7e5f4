import { createRandom } from "../../src/base/random.js";
import { parseWith } from "../../src/base/schema.js";
import { triggerSettingsSchema } from "../../src/triggers/table.js";
import { loadTrigger } from "../../src/workflows/load-trigger.js";

export async function applied(trigger, samples, { keepLength = false, seed = 0, ...settings } = {}) {
  const { apply } = await loadTrigger({ ...parseWith(triggerSettingsSchema, { trigger, ...settings }), seed });
  return apply(samples, { random: createRandom(seed), keepLength });
}
