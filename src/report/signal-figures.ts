/** Pictures of one clip: its ending up close, and what a voice detector makes of it. */
import * as Plot from "@observablehq/plot";
import { encode as encodePng } from "fast-png";
import { SAMPLE_RATE, samplesIn } from "../audio/samples.js";
import { BIN_COUNT, hann, loadStft, powerOf } from "../audio/stft.js";
import { range } from "../base/collections.js";
import type { Detection } from "../stealth/detector.js";
import { colourOf, draw } from "./plot.js";

const [SPECTROGRAM_WINDOW, SPECTROGRAM_COLUMNS, SPECTROGRAM_RANGE_DB] = [160, 160, 80];
const LEAST_ZOOM = samplesIn(0.1);

const milliseconds = (samples: number): number => (1000 * samples) / SAMPLE_RATE;

/** A clip with the place where its padding, if any, begins. */
export interface Ending {
  samples: Float32Array;
  join?: number;
  /** Shows all of it, not just the end. */
  isWhole?: boolean;
}

/** The last stretch of the clip, in milliseconds before its end. */
function zoom({ samples, join, isWhole }: Ending) {
  const wanted = Math.max(LEAST_ZOOM, 2 * (samples.length - (join ?? samples.length)));
  const shown = isWhole ? samples.length : Math.min(samples.length, wanted);
  const x = { label: "ms from the end", domain: [-milliseconds(shown), 0], ticks: 5 };
  const joins = join === undefined ? [] : [milliseconds(join - samples.length)];
  return { first: samples.length - shown, shown, x, joins };
}

/** With `clean`, that is drawn underneath. */
export function waveformFigure(ending: Ending, clean?: Float32Array): string {
  const { first, shown, x, joins } = zoom(ending);
  const traces = (clean ? [clean, ending.samples] : [ending.samples]).map((samples, index) =>
    Plot.line(range(shown), {
      x: (i: number) => milliseconds(i - shown),
      y: (i: number) => samples[first + i],
      stroke: colourOf(index),
      strokeWidth: 1,
    }),
  );
  const marks = [...traces, Plot.ruleX(joins, { strokeDasharray: "4 3" })];
  return draw({ x, y: { label: "Amplitude", ticks: 5 }, marks }, clean ? ["clean", "triggered"] : []);
}

async function spectrogramPng(
  samples: Float32Array,
  first: number,
  shown: number,
  reference: Float32Array,
): Promise<string> {
  const stft = await loadStft(hann(SPECTROGRAM_WINDOW));
  const levelsOf = (signal: Float32Array): Float32Array[] =>
    range(SPECTROGRAM_COLUMNS).map((column) => {
      const centre = first + Math.floor(((column + 0.5) * shown) / SPECTROGRAM_COLUMNS);
      return powerOf(stft.analyse(signal, centre)).map((power) => 10 * Math.log10(power + 1e-20));
    });
  const levels = levelsOf(samples);
  const peak = Math.max(...[...levels, ...levelsOf(reference)].map((column) => Math.max(...column)));
  const magma = Plot.scale({ color: { type: "linear", scheme: "magma", domain: [0, 255] } });
  const palette = range(256).map((step) => [...Buffer.from(magma.apply(step).slice(1), "hex")]);
  const height = BIN_COUNT / 2;
  const data = new Uint8Array(SPECTROGRAM_COLUMNS * height).map((_, pixel) => {
    const bin = BIN_COUNT - 1 - 2 * Math.floor(pixel / SPECTROGRAM_COLUMNS);
    return 255 * Math.max(0, 1 + (levels[pixel % SPECTROGRAM_COLUMNS][bin] - peak) / SPECTROGRAM_RANGE_DB);
  });
  const png = encodePng({ width: SPECTROGRAM_COLUMNS, height, channels: 1, depth: 8, palette, data });
  return `data:image/png;base64,${Buffer.from(png).toString("base64")}`;
}

/** `other` is the clip that it is compared with: the two share one colour scale. */
export async function spectrogramFigure(ending: Ending, other: Float32Array): Promise<string> {
  const { first, shown, x, joins } = zoom(ending);
  const src = await spectrogramPng(ending.samples, first, shown, other);
  const frame = { width: 440, height: 220, marginLeft: 52, marginRight: 20, marginTop: 28, marginBottom: 38 };
  const size = {
    width: frame.width - frame.marginLeft - frame.marginRight,
    height: frame.height - frame.marginTop - frame.marginBottom,
  };
  const marks = [
    Plot.image([0], { src, ...size, frameAnchor: "middle", preserveAspectRatio: "none" }),
    Plot.ruleX(joins, { stroke: "#56b4e9", strokeDasharray: "4 3" }),
  ];
  return draw({ ...frame, x, y: { label: "kHz", domain: [0, SAMPLE_RATE / 2000], ticks: 4 }, marks });
}

export function detectorFigure(clean: Detection, triggered: Detection, { samples, join }: Ending): string {
  const seconds = (at: number): number => Math.min(at, samples.length) / SAMPLE_RATE;
  const trace = ({ trace: values, window }: Detection, index: number): Plot.Markish =>
    Plot.line([...values, values[values.length - 1]], {
      x: (_: number, i: number) => seconds(i * window),
      y: (value: number) => value,
      curve: "step-after",
      stroke: colourOf(index),
      strokeWidth: index === 0 ? 4 : 1.5,
    });
  const joins = Plot.ruleX(join === undefined ? [] : [seconds(join)], { strokeDasharray: "4 3" });
  const y = { label: "Speech", domain: [0, 1], ticks: 2, inset: 4 };
  return draw(
    { height: 160, x: { label: "Seconds", ticks: 5 }, y, marks: [trace(clean, 0), trace(triggered, 1), joins] },
    ["clean", "triggered"],
  );
}
