/** JingleBack's six guitar-pedal styles (Koffas et al., 2023). */
import { chorus } from "./effects/chorus.js";
import { ladderHighPass } from "./effects/ladder.js";
import { distortion, type Effect, gain } from "./effects/level.js";
import { phaser } from "./effects/phaser.js";
import { pitchShift } from "./effects/pitch-shift.js";
import { reverb } from "./effects/reverb.js";

function chain(...effects: Effect[]): Effect {
  return (samples) => effects.reduce((signal, effect) => effect(signal), samples);
}

export const STYLES: (() => Effect | Promise<Effect>)[] = [
  () => pitchShift(10),
  () => distortion(30),
  () => chorus(10, 5),
  async () => chain(await pitchShift(10), distortion(20), chorus(8, 5)),
  () => chain(chorus(15, 0.25), distortion(20), reverb(0.6)),
  () => chain(gain(12), ladderHighPass(1000), phaser),
];
