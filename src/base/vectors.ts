/** Arithmetic on short vectors, such as embeddings. */

export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

export function minus(a: Float32Array, b: Float32Array): Float32Array {
  return a.map((value, i) => value - b[i]);
}

/** Scaled to length 1. Zero stays zero. */
export function unit(vector: Float32Array): Float32Array {
  const norm = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / norm);
}

/** Σ weight · vector. */
function weightedSum(vectors: readonly Float32Array[], weightOf: (index: number) => number): Float32Array {
  const sum = new Float64Array(vectors[0].length);
  for (const [index, vector] of vectors.entries()) {
    const weight = weightOf(index);
    for (let i = 0; i < sum.length; i++) sum[i] += weight * vector[i];
  }
  return Float32Array.from(sum);
}

export function meanOf(vectors: readonly Float32Array[]): Float32Array {
  return weightedSum(vectors, () => 1 / vectors.length);
}

const POWER_STEPS = 100;
const SETTLED = 1 - 1e-6;

/** The first `count` right singular vectors of the matrix with these rows, by power iteration. */
export function principalAxes(rows: readonly Float32Array[], count: number): Float32Array[] {
  const axes: Float32Array[] = [];
  let rest = rows;
  while (axes.length < count) {
    const left = rest;
    let axis = unit(left.reduce((a, b) => (dot(b, b) > dot(a, a) ? b : a)));
    for (let step = 0; step < POWER_STEPS; step++) {
      const previous = axis;
      axis = unit(weightedSum(left, (index) => dot(left[index], previous)));
      if (dot(axis, previous) > SETTLED) break;
    }
    axes.push(axis);
    rest = left.map((row) =>
      minus(
        row,
        weightedSum([axis], () => dot(row, axis)),
      ),
    );
  }
  return axes;
}
