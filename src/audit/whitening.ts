/** Shrinks the directions in which one voice varies, so that a cosine tells more of who is speaking. */
import { average, groupBy, quantile, range, spread } from "../base/collections.js";
import { dot, meanOf, minus, unit } from "../base/vectors.js";
import type { Voiceprint } from "./voiceprints.js";

/** The most varied speakers may be poisoned, so they have no say. */
const STEADY_SHARE = 0.75;
const MOST_RESIDUALS = 5000;
/** Added to each variance, as a share of their mean. */
const RIDGE = 0.1;

/** Solves L·x = b for the rows of a lower triangle. With b a row of L·Lᵀ, that gives L's next row but for its last entry. */
function solve(lower: readonly Float32Array[], b: Float32Array): Float32Array {
  const x = new Float32Array(lower.length);
  for (const [i, row] of lower.entries()) x[i] = (b[i] - dot(row, x)) / row[i];
  return x;
}

function choleskyOfCovariance(residuals: readonly Float32Array[]): Float32Array[] {
  const columns = range(residuals[0].length).map((i) => Float32Array.from(residuals, (residual) => residual[i]));
  const ridge = RIDGE * average(columns.map((column) => dot(column, column))) || 1;
  const lower: Float32Array[] = [];
  for (const [i, column] of columns.entries()) {
    const row = solve(
      lower,
      Float32Array.from(columns.slice(0, i), (other) => dot(column, other)),
    );
    lower.push(Float32Array.of(...row, Math.sqrt(dot(column, column) + ridge - dot(row, row))));
  }
  return lower;
}

export function whitened(prints: readonly Voiceprint[]): Voiceprint[] {
  const speakers = [...groupBy(prints, ({ speaker }) => speaker).values()].map((own) => {
    const mean = meanOf(own.map(({ vector }) => vector));
    return { own, mean, variety: 1 - dot(mean, mean) };
  });
  const limit = quantile(
    speakers.map(({ variety }) => variety),
    STEADY_SHARE,
  );
  const steady = speakers
    .filter(({ variety }) => variety <= limit)
    .flatMap(({ own, mean }) => own.map(({ vector }) => ({ vector, mean })));
  const lower = choleskyOfCovariance(spread(steady, MOST_RESIDUALS).map(({ vector, mean }) => minus(vector, mean)));
  return prints.map((print) => ({ ...print, vector: unit(solve(lower, print.vector)) }));
}
