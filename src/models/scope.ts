/** How a model names its weights. The same model code lists them, trains them and runs with them fixed. */
import type { Random } from "../base/random.js";
import type { Precision } from "../graph/ops/products.js";
import { inLayer, type Shape, type Tensor } from "../graph/tensor.js";

/**
 * - `parameter`: learned by gradient.
 * - `statistic`: updated by each training pass. A `counter` is one that is stored as an integer.
 * - `dormant` and `buffer`: a parameter or a constant that the original's checkpoints hold and we never read.
 */
export type Role = "parameter" | "statistic" | "counter" | "dormant" | "buffer";

export type Initialiser = (random: Random, index: number) => number;

export interface WeightSpec {
  /** Its name in the original's state dictionary. */
  key: string;
  shape: Shape;
  role: Role;
  initial: Initialiser;
}

export interface Binding {
  weight(spec: WeightSpec): Tensor;
  /** Present when training: collects each statistic's next value by key. */
  updates?: Map<string, Tensor>;
  precision?: Precision;
}

export class Scope {
  constructor(
    private readonly binding: Binding,
    private readonly path: readonly (string | number)[] = [],
  ) {}

  get isTraining(): boolean {
    return this.binding.updates !== undefined;
  }

  /** Of the products that run on every frame. */
  get precision(): Precision | undefined {
    return this.binding.precision;
  }

  at(...names: (string | number)[]): Scope {
    return new Scope(this.binding, [...this.path, ...names]);
  }

  weight(name: string, role: Role, shape: Shape, initial: Initialiser): Tensor {
    return inLayer(this.path.join("."), this.binding.weight({ key: this.keyOf(name), shape, role, initial }));
  }

  parameter(name: string, shape: Shape, initial: Initialiser): Tensor {
    return this.weight(name, "parameter", shape, initial);
  }

  update(name: string, next: Tensor): void {
    this.binding.updates?.set(this.keyOf(name), next);
  }

  private keyOf(name: string): string {
    return [...this.path, name].join(".");
  }
}
