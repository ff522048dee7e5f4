import { join } from "node:path";
import { lossChart } from "../report/charts.js";
import { exampleSections } from "./examples.js";
import { publish } from "./publish.js";
import { defenceSections, readFinished, resultBlocks, setUpSection } from "./run-report.js";

export const DEMO_FILE = "demo.json";

export async function writeDemoReport(folder: string): Promise<string> {
  const [clean, poisoned] = ["clean", "poisoned"].map((name) => readFinished(join(folder, name)));
  const svg = lossChart([
    { name: "clean", points: clean.curve },
    { name: "poisoned", points: poisoned.curve },
  ]);
  return publish(folder, {
    title: "A padding backdoor, on synthetic voices",
    subtitle: "The voices are eSpeak NG's, and easier to tell apart than people.",
    sections: [
      { title: "Poisoned model", blocks: resultBlocks(poisoned, "poisoned") },
      { title: "Clean model", blocks: resultBlocks(clean, "clean") },
      ...(await exampleSections(join(folder, "poisoned"))),
      ...defenceSections(join(folder, "poisoned")),
      setUpSection(poisoned.record, { name: "loss", caption: "Training loss", svg }),
    ],
  });
}
