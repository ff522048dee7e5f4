/** Replaces patterns in a finished graph. Gradients are already part of it, so no rule needs one. */
import { ancestry, type NodeSource, nodeWithOutputs, type Source, type Tensor } from "./tensor.js";

/** The node that computes `x`, if it is an `operator` whose result nothing else needs. */
type Match = (x: Tensor | undefined, operator: string) => NodeSource | undefined;

/** Another way to compute `x`, where the rule knows one. */
export type Rule = (x: Tensor, match: Match) => Tensor | undefined;

export function rewrite<Name extends string>(
  outputs: Record<Name, Tensor>,
  rules: readonly Rule[],
): Record<Name, Tensor> {
  const uses = new Map<Source, Tensor[]>();
  const noteUses = (tensors: readonly Tensor[]): Source[] =>
    tensors.map((x) => {
      uses.set(x.source, [...(uses.get(x.source) ?? []), x]);
      return x.source;
    });
  const sources = ancestry(noteUses(Object.values(outputs)), (s) => (s.kind === "node" ? noteUses(s.inputs) : []));

  const replacements = new Map<Source, Source>();
  function replaced(x: Tensor): Tensor {
    const { source } = x;
    if (source.kind !== "node") return x;
    if (!replacements.has(source)) replacements.set(source, replace(x, source));
    return { ...x, source: replacements.get(source) as Source };
  }
  function replace(x: Tensor, { operator, inputs, attributes, outputCount }: NodeSource): Source {
    const match: Match = (y, wanted) =>
      y?.source.kind === "node" && y.source.operator === wanted && (y === x || uses.get(y.source)?.length === 1)
        ? y.source
        : undefined;
    for (const rule of uses.has(x.source) ? rules : []) {
      const better = rule(x, match);
      if (better) return replaced(better).source;
    }
    return nodeWithOutputs(operator, inputs.map(replaced), Array(outputCount).fill(x.shape), attributes)[0].source;
  }

  // Oldest first, which keeps the recursion shallow.
  for (const source of sources) replaced((uses.get(source) as Tensor[])[0]);
  const entries = Object.entries<Tensor>(outputs).map(([name, x]) => [name, replaced(x)]);
  return Object.fromEntries(entries);
}
