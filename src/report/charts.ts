/** Curves of results. */
import * as Plot from "@observablehq/plot";
import { colourOf, draw } from "./plot.js";

export interface Point {
  x: number;
  y: number;
  interval?: readonly [number, number];
}

export interface Series {
  name: string;
  points: Point[];
}

function curves(series: readonly Series[], xLabel: string, y: Plot.ScaleOptions): string {
  const marks = series.flatMap(({ points }, index) => {
    const [sorted, colour] = [points.toSorted((a, b) => a.x - b.x), colourOf(index)];
    const bounds = { y1: ({ interval }: Point) => interval?.[0], y2: ({ interval }: Point) => interval?.[1] };
    return [
      Plot.ruleX(
        sorted.filter(({ interval }) => interval),
        { x: "x", ...bounds, stroke: colour },
      ),
      Plot.line(sorted, { x: "x", y: "y", stroke: colour, strokeWidth: 2 }),
      Plot.dot(sorted, { x: "x", y: "y", fill: colour, r: 3 }),
    ];
  });
  return draw(
    { x: { label: xLabel, inset: 8, ticks: 6 }, y, marks, height: 250 },
    series.map(({ name }) => name),
  );
}

/** Rates, shown from 0 to 100%. */
export function rateChart(series: readonly Series[], xLabel: string, yLabel: string): string {
  return curves(series, xLabel, { label: `${yLabel} (%)`, percent: true, domain: [0, 100], grid: true });
}

export function driftChart(series: readonly Series[]): string {
  const most = Math.max(1, ...series.flatMap(({ points }) => points.map(({ y }) => y)));
  return curves(series, "Padding, samples", { label: "Drift", domain: [0, most], grid: true });
}

export function lossChart(series: readonly Series[]): string {
  const marks = series.map(({ points }, index) =>
    Plot.line(points, { x: "x", y: ({ y }: Point) => Math.max(y, 1e-6), stroke: colourOf(index), strokeWidth: 2 }),
  );
  const y = {
    label: "Cross-entropy",
    type: "log",
    grid: true,
    ticks: [1e-5, 1e-4, 1e-3, 0.01, 0.1, 1],
    tickFormat: "~g",
  } satisfies Plot.ScaleOptions;
  return draw({ x: { label: "Step", ticks: 6 }, y, marks }, series.length > 1 ? series.map(({ name }) => name) : []);
}
