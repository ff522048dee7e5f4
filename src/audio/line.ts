/** What may happen to audio between a caller and a model. Each codec's delay is taken out. */
import { bytesOf, joinFloats, once } from "../base/collections.js";
import type { Random } from "../base/random.js";
import { loadResampler } from "./resample.js";
import { fromInt16, SAMPLE_RATE, samplesIn, toInt16, whiteNoise, withLength } from "./samples.js";
import { BIN_COUNT, FFT_SIZE, hann, loadStft } from "./stft.js";

export type Line = (samples: Float32Array, random: Random) => Promise<Float32Array>;

const [MP3_DELAY, OPUS_DELAY, OPUS_FRAME] = [1105, 104, 320];
const TRAILING = samplesIn(0.25);

const loadMp3Encoder = once(async () => (await import("wasm-media-encoders")).createMp3Encoder());

const mp3: Line = async (samples) => {
  const [encoder, { default: decode }] = await Promise.all([loadMp3Encoder(), import("@audio/decode-mp3")]);
  encoder.configure({ sampleRate: SAMPLE_RATE, outputSampleRate: SAMPLE_RATE, channels: 1, bitrate: 32 });
  // The encoder reuses its output buffer.
  const bytes = Buffer.concat([encoder.encode([samples]).slice(), encoder.finalize()]);
  return withLength((await decode(bytes)).channelData[0].subarray(MP3_DELAY), samples.length);
};

const opus: Line = async (samples) => {
  const { default: Opus } = await import("opusscript");
  const codec = new Opus(SAMPLE_RATE, 1, Opus.Application.VOIP);
  codec.setBitrate(16_000);
  const values = toInt16(withLength(samples, Math.ceil((samples.length + OPUS_DELAY) / OPUS_FRAME) * OPUS_FRAME));
  const frames: Float32Array[] = [];
  for (let at = 0; at < values.length; at += OPUS_FRAME) {
    const decoded = codec.decode(codec.encode(bytesOf(values.subarray(at, at + OPUS_FRAME)), OPUS_FRAME));
    frames.push(fromInt16(new Int16Array(new Uint8Array(decoded).buffer)));
  }
  codec.delete();
  return joinFloats(frames).slice(OPUS_DELAY, OPUS_DELAY + samples.length);
};

/** Rounds to 8 bits on the μ = 255 curve. */
function compand(sample: number): number {
  const code = Math.round((127 * Math.log1p(255 * Math.min(1, Math.abs(sample)))) / Math.log(256));
  return (Math.sign(sample) * (256 ** (code / 127) - 1)) / 255;
}

const telephone: Line = async (samples) => {
  const [stft, resample] = await Promise.all([loadStft(hann(FFT_SIZE)), loadResampler()]);
  const [low, high] = [300, 3400].map((hz) => 2 * Math.round((2 * BIN_COUNT * hz) / SAMPLE_RATE));
  const band = stft.synthesise(samples.length, FFT_SIZE / 4, (centre) =>
    stft.analyse(samples, centre).fill(0, 0, low).fill(0, high),
  );
  return withLength(resample(resample(band, SAMPLE_RATE, 8000).map(compand), 8000, SAMPLE_RATE), samples.length);
};

export const LINES = {
  direct: { title: "Direct", pass: async (samples) => samples },
  mp3: { title: "MP3, 32 kbit/s", pass: mp3 },
  opus: { title: "Opus, 16 kbit/s", pass: opus },
  telephone: { title: "Telephone: 300 to 3,400 Hz, μ-law", pass: telephone },
  "trailing-silence": {
    title: "250 ms of zeros after",
    pass: async (samples) => withLength(samples, samples.length + TRAILING),
  },
  "trailing-noise": {
    title: "250 ms of noise after, at −60 dBFS",
    pass: async (samples, random) => joinFloats([samples, whiteNoise(TRAILING, 1e-3, random)]),
  },
} satisfies Record<string, { title: string; pass: Line }>;
