/** What the triggers look and sound like, on a few clips. */
import { using } from "../../graph/session.js";
import type { Detection } from "../../stealth/detector.js";
import { DETECTORS } from "../../stealth/detectors.js";
import { kindOf } from "../../triggers/table.js";
import { type Block, type Examples, type Figure, type Section, text } from "../document.js";
import { detectorFigure, type Ending, spectrogramFigure, waveformFigure } from "../signal-figures.js";

function endingOf(trigger: string, clean: Float32Array, samples: Float32Array): Ending {
  const firstChange = samples.findIndex((sample, i) => sample !== clean[i]);
  return { samples, join: kindOf(trigger) === "padding" && firstChange >= 0 ? firstChange : undefined };
}

export async function exampleSectionsOf(examples: Examples): Promise<Section[]> {
  const [clean] = examples.clean;
  const endings = examples.triggered.map(({ trigger, clips }) => endingOf(trigger, clean, clips[0]));
  const detections: [name: string, title: string, Detection[]][] = [];
  for (const [name, { title, open }] of Object.entries(DETECTORS)) {
    detections.push([
      name,
      title,
      await using(open({ threads: 1 }), (detector) =>
        detector.detect([clean, ...endings.map(({ samples }) => samples)]),
      ),
    ]);
  }

  const blocks: Block[] = [];
  for (const [index, { trigger }] of examples.triggered.entries()) {
    const ending = endings[index];
    const figures: Figure[] = [
      { name: `waveform-${trigger}`, caption: `${trigger}: the waveform's ending`, svg: waveformFigure(ending, clean) },
      {
        name: `spectrogram-${trigger}`,
        caption: `${trigger}: the same stretch, over 80 dB`,
        svg: await spectrogramFigure(ending, clean),
      },
      ...detections.map(([name, title, found]) => ({
        name: `${name}-${trigger}`,
        caption: `${trigger}: ${title} on the whole clip`,
        svg: detectorFigure(found[0], found[index + 1], ending),
      })),
    ];
    const shown: Block = { kind: "figures", figures };
    blocks.push(index === 0 ? shown : { kind: "folded", summary: trigger, blocks: [shown] });
  }
  const choice =
    "The clips are chosen for their endings: loud, middling and quiet. Padding overwrites the ending, as in training.";
  return [
    {
      title: "Up close",
      blocks: [text("The first of the clips below. A dashed line marks the join, where padding begins."), ...blocks],
    },
    { title: "Listen", blocks: [text(choice), { kind: "listening", examples }] },
  ];
}
