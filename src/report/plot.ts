/** Observable Plot, drawn without a browser into SVG that stands alone. */
import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";

/** Narrow enough to stay legible when a phone scales it down. */
const WIDTH = 440;
const [MARGIN_LEFT, LEGEND_ROW, LEGEND_CHARACTER] = [52, 18, 6.8];

/** Okabe and Ito's colours, which colour-blind readers can tell apart, on light or dark. */
const COLOURS = ["#0a84c8", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c8c8c"];

export const colourOf = (index: number): string => COLOURS[index % COLOURS.length];

/** Plot's own legends are HTML, which an SVG file cannot hold, so these are marks above the frame. */
function legendMarks(names: readonly string[]): { marks: Plot.Markish[]; rows: number } {
  let [x, row] = [0, 0];
  const places = names.map((name) => {
    const width = LEGEND_CHARACTER * name.length + 26;
    if (x > 0 && x + width > WIDTH - MARGIN_LEFT) [x, row] = [0, row + 1];
    x += width;
    return { name, dx: x - width, row };
  });
  const rows = names.length > 0 ? row + 1 : 0;
  const marks = places.flatMap(({ name, dx, row: at }, index) => {
    const place = { frameAnchor: "top-left", dy: (at - rows) * LEGEND_ROW + 2 } as const;
    return [
      Plot.dot([0], { ...place, dx: dx + 4, r: 4, fill: colourOf(index) }),
      Plot.text([name], { ...place, dx: dx + 13, lineAnchor: "middle" }),
    ];
  });
  return { marks, rows };
}

/** The legend's entries take `COLOURS` in order. */
export function draw(
  { marks = [], height = 220, ...options }: Plot.PlotOptions,
  legend: readonly string[] = [],
): string {
  const { marks: key, rows } = legendMarks(legend);
  const svg = Plot.plot({
    document: parseHTML("<html></html>").document,
    width: WIDTH,
    height: height + rows * LEGEND_ROW,
    marginLeft: MARGIN_LEFT,
    marginTop: 28 + rows * LEGEND_ROW,
    marginBottom: 38,
    ...options,
    marks: [...marks, ...key],
  });
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  svg.setAttribute("font-size", "12");
  return svg.outerHTML;
}
