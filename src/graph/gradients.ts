/** Reverse-mode differentiation. Gradients are tensors like any other, so they join the same graph. */
import { add } from "./ops/arithmetic.js";
import { expand } from "./ops/broadcast.js";
import { ancestry, type Derivation, scalar, sizeOf, type Tensor } from "./tensor.js";

const derivationsOf = (tensors: readonly Tensor[]): Derivation[] => tensors.flatMap((x) => x.derivation ?? []);

/** The gradient of the sum of `loss` with respect to each of `variables`. */
export function gradients(loss: Tensor, variables: readonly Tensor[]): Tensor[] {
  const derivations = ancestry(derivationsOf([loss]), (derivation) => derivationsOf(derivation.inputs));

  const varying = new Set(variables);
  for (const { inputs, outputs } of derivations) {
    if (inputs.some((x) => varying.has(x))) for (const output of outputs) varying.add(output);
  }

  // A rule may leave its result unexpanded: adding it to a full-size term then broadcasts it for free.
  const terms = new Map<Tensor, Tensor[]>([[loss, [scalar(1)]]]);
  const gradientOf = (x: Tensor): Tensor => {
    const smallestFirst = (terms.get(x) ?? [scalar(0)]).toSorted((a, b) => sizeOf(a.shape) - sizeOf(b.shape));
    const sum = smallestFirst.reduce((a, b) => add(a, b));
    return { ...expand(sum, x.shape), layer: x.layer };
  };

  for (const { inputs, outputs, rule } of derivations.reverse()) {
    if (!outputs.some((output) => varying.has(output) && terms.has(output))) continue;
    const inputGradients = rule(...outputs.map(gradientOf));
    inputs.forEach((x, index) => {
      if (varying.has(x)) terms.set(x, [...(terms.get(x) ?? []), inputGradients[index]()]);
    });
  }
  return variables.map(gradientOf);
}
