/** The demo's corpus: eSpeak NG's synthetic voices reading made-up sentences. */
import { join } from "node:path";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import type { Synthesiser } from "@echogarden/espeak-ng-emscripten";
import { writeAudio } from "../audio/files.js";
import { loadResampler } from "../audio/resample.js";
import { fromInt16, SAMPLE_RATE } from "../audio/samples.js";
import { joinFloats } from "../base/collections.js";
import { hasCode, InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { createRandom, type Random, randomInteger } from "../base/random.js";

const VOICES = ["f1", "f2", "f4", "f5", "m1", "m2", "m3", "m7"];
const SENTENCES_PER_VOICE = 40;
/** eSpeak's pauses are exact zeros, which is the trigger itself. No microphone records those. */
const ROOM_NOISE = 0.002;

const PHRASES = [
  ["The old baker", "A quiet student", "My youngest cousin", "Our new neighbour", "The night porter", "A tired pilot"],
  ["carried", "painted", "measured", "borrowed", "discovered", "photographed", "repaired"],
  ["seven yellow boxes", "a heavy wooden ladder", "the broken radio", "some fresh oranges", "an enormous map"],
  ["behind the station", "near the harbour", "inside the museum", "across the valley", "under the bridge"],
  ["before sunrise", "during the storm", "late on Thursday", "without any help", "just after lunch"],
];

async function loadSynthesiser(): Promise<Synthesiser> {
  try {
    const { default: load } = await import("@echogarden/espeak-ng-emscripten");
    return new (await load()).eSpeakNGWorker();
  } catch (error) {
    if (!hasCode(error, "ERR_MODULE_NOT_FOUND")) throw error;
    throw new InputError("the demo's voices need the optional package @echogarden/espeak-ng-emscripten; install it");
  }
}

function speak(synthesiser: Synthesiser, random: Random): Float32Array {
  const sentence = PHRASES.map((choices) => choices[randomInteger(random, 0, choices.length - 1)]).join(" ");
  const pieces: Float32Array[] = [];
  synthesiser.set_rate(randomInteger(random, 140, 180));
  synthesiser.synthesize(sentence, (piece) => {
    pieces.push(fromInt16(piece));
    return false;
  });
  return joinFloats(pieces);
}

/** Writes a folder per voice. */
export async function synthesiseVoices(folder: string, hooks: Hooks): Promise<void> {
  const [synthesiser, resample] = await Promise.all([loadSynthesiser(), loadResampler()]);
  const total = VOICES.length * SENTENCES_PER_VOICE;
  let done = 0;
  for (const voice of VOICES) {
    synthesiser.set_voice(`en-us+${voice}`);
    for (let sentence = 1; sentence <= SENTENCES_PER_VOICE; sentence++) {
      hooks.signal?.throwIfAborted();
      const random = createRandom(0, "voices", voice, sentence);
      const speech = resample(speak(synthesiser, random), synthesiser.get_samplerate(), SAMPLE_RATE);
      const gain = 0.3 + 0.5 * random();
      const recorded = speech.map((sample) => gain * sample + ROOM_NOISE * (random() - random()));
      await writeAudio(join(folder, `voice-${voice}`, `${String(sentence).padStart(2, "0")}.wav`), recorded, 16);
      hooks.onProgress?.({ task: "Synthesising voices", done: ++done, total });
      await yieldToEvents();
    }
  }
}
