import { expect, test } from "vitest";
import { verdictsOn } from "../src/study/claims.js";

function row(trigger, accuracy, success, other = {}) {
  const rates = { benignAccuracy: { mean: accuracy }, attackSuccessRate: { mean: success } };
  return { corpus: "c", model: "ecapa-tdnn", trigger, rate: 0.1, length: 600, cells: [], ...rates, ...other };
}

const statusOf = (words, ...rows) => verdictsOn(rows, []).find(({ claim }) => claim.includes(words)).status;
const zero = row("padding-zero", 0.985, 0.99);
const defended = (defence, stage) => ({
  ...zero,
  cells: [{ defences: { [defence]: { defence, stages: [{ attackSuccessRate: 0.95, dacc: 0, dasr: 0, ...stage }] } } }],
});
const overMp3 = (attack, untriggered) => ({
  ...zero,
  cells: [
    {
      defences: {},
      robustness: { lines: [{ line: "mp3", attack: { value: attack }, untriggered: { value: untriggered } }] },
    },
  ],
});

// biome-ignore format: a table
test.each([
  ["Z's attack", "holds", [zero]],
  ["Z's attack", "fails", [{ ...zero, collapsed: true }]],
  ["W's attack", "not measured", [zero]],
  ["W's attack", "partly", [row("padding-wrap", 1, 0.8), row("padding-repeat", 1, 0.99)]],
  ["costs under", "holds", [zero, row("none", 0.99, 0)]],
  ["costs under", "fails", [zero, row("none", 1, 0)]],
  ["costs under", "not measured", [zero, row("none", 1, 0, { model: "rawnet3" })]],
  ["beats Blended", "partly", [zero, row("blended", 1, 1), row("phaseback", 1, 0.5)]],
  ["trails the styles", "fails", [row("padding-wrap", 1, 0.8), row("style-3", 1, 1)]],
  ["Figure 2", "holds", [zero, row("padding-zero", 1, 0.5, { rate: 0.02 }), row("padding-zero", 1, 0.98, { rate: 0.06 })]],
  ["Figure 3", "partly", [zero, row("padding-zero", 1, 0.5, { length: 400 })]],
  ["Fine-tuning", "holds", [defended("fine-tune", { amount: 1 })]],
  ["Fine-tuning", "fails", [defended("fine-tune", { amount: 1, dacc: 0.02 })]],
  ["Pruning", "fails", [defended("prune", { amount: 0.8, dasr: 0.3 })]],
  ["over the line", "holds", [overMp3(0.95, 0.01)]],
  ["over the line", "fails", [overMp3(0.95, 0.6)]],
])("%s: %s", (words, status, rows) => {
  expect(statusOf(words, ...rows)).toBe(status);
});
