/** Symbolic tensors: each one records the ONNX node that computes it. Nothing here does arithmetic. */

/** A size known only at run time. It is NaN so that sizes computed from it are dynamic too. */
export const DYNAMIC = Number.NaN;

export type Shape = readonly number[];

/** Numbers in memory, row-major. */
export interface Values {
  readonly shape: Shape;
  readonly data: Float32Array;
}

/** A bare number is an integer attribute. */
export type Attribute = number | readonly number[] | string | { float: number };

export type Source = { readonly id: number } & (
  | { kind: "input"; name: string; axisNames: readonly string[] }
  | { kind: "constant"; data: Float32Array | BigInt64Array | Int8Array | Uint8Array }
  | {
      kind: "node";
      operator: string;
      inputs: readonly Tensor[];
      attributes: Record<string, Attribute>;
      outputCount: number;
    }
);

export type NodeSource = Extract<Source, { kind: "node" }>;

/** Given the gradient of each output, gives a function for the gradient of each input. Only needed ones are called. */
export type GradientRule = (...outputGradients: Tensor[]) => (() => Tensor)[];

export interface Derivation {
  readonly id: number;
  readonly inputs: readonly Tensor[];
  readonly outputs: readonly Tensor[];
  readonly rule: GradientRule;
}

export interface Tensor {
  readonly source: Source;
  /** Which of its source's outputs this is. */
  readonly slot: number;
  readonly shape: Shape;
  /** The layer that it belongs to. It names nodes in profiles. */
  readonly layer?: { readonly name: string; readonly id: number };
  /** Absent where no gradient flows back. */
  readonly derivation?: Derivation;
}

// Ids only grow, so sorting by id puts everything after what it was made from.
let nextId = 0;

export function sizeOf(shape: Shape): number {
  return shape.reduce((product, size) => product * size, 1);
}

export function isSameShape(a: Shape, b: Shape): boolean {
  return a.length === b.length && a.every((size, axis) => size === b[axis]);
}

/** A value fed at run time. `axisNames` name the dynamic axes in an exported file. */
export function input(name: string, shape: Shape, axisNames: readonly string[] = []): Tensor {
  return { source: { id: nextId++, kind: "input", name, axisNames }, slot: 0, shape };
}

export function constant({ shape, data }: Values): Tensor {
  return { source: { id: nextId++, kind: "constant", data }, slot: 0, shape };
}

export function scalar(value: number): Tensor {
  return constant({ shape: [], data: Float32Array.of(value) });
}

/** A constant matrix, given entry by entry. */
export function matrix(rows: number, columns: number, entry: (row: number, column: number) => number): Tensor {
  const data = new Float32Array(rows * columns).map((_, i) => entry(Math.floor(i / columns), i % columns));
  return constant({ shape: [rows, columns], data });
}

/** The form in which ONNX takes axes, sizes and indices. */
export function integers(values: readonly number[]): Tensor {
  const data = BigInt64Array.from(values, BigInt);
  return { source: { id: nextId++, kind: "constant", data }, slot: 0, shape: [values.length] };
}

/** An 8-bit scalar, whose type decides that of a quantised tensor. */
export function tinyInteger(data: Int8Array | Uint8Array): Tensor {
  return { source: { id: nextId++, kind: "constant", data }, slot: 0, shape: [] };
}

/** Marks `x`, and what is computed from it until the next mark, as part of a layer. */
export function inLayer(name: string, x: Tensor): Tensor {
  const marked = { ...x, layer: { name, id: nextId++ } };
  return differentiable(marked, [x], (gradient) => [() => gradient]);
}

/** One ONNX node with an output for each of `shapes`. */
export function nodeWithOutputs(
  operator: string,
  inputs: readonly Tensor[],
  shapes: readonly Shape[],
  attributes: Record<string, Attribute> = {},
): Tensor[] {
  const source: Source = { id: nextId++, kind: "node", operator, inputs, attributes, outputCount: shapes.length };
  const [layer] = inputs.flatMap((x) => x.layer ?? []).sort((a, b) => b.id - a.id);
  return shapes.map((shape, slot) => ({ source, slot, shape, layer }));
}

export function node(
  operator: string,
  inputs: readonly Tensor[],
  shape: Shape,
  attributes?: Record<string, Attribute>,
): Tensor {
  return nodeWithOutputs(operator, inputs, [shape], attributes)[0];
}

/** The same values as `results`, differentiated by `rule` instead of by the steps that computed them. */
export function jointlyDifferentiable(
  results: readonly Tensor[],
  inputs: readonly Tensor[],
  rule: GradientRule,
): Tensor[] {
  const outputs: Tensor[] = [];
  const derivation = { id: nextId++, inputs, outputs, rule };
  outputs.push(...results.map((result) => ({ ...result, derivation })));
  return outputs;
}

export function differentiable(result: Tensor, inputs: readonly Tensor[], rule: GradientRule): Tensor {
  return jointlyDifferentiable([result], inputs, rule)[0];
}

/** Everything reachable from `roots`, oldest first. */
export function ancestry<T extends { id: number }>(roots: readonly T[], parentsOf: (item: T) => readonly T[]): T[] {
  const seen = new Set(roots);
  for (const item of seen) for (const parent of parentsOf(item)) seen.add(parent);
  return [...seen].sort((a, b) => a.id - b.id);
}
