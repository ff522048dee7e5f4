/** Runs graphs on ONNX Runtime. */
import { availableParallelism } from "node:os";
import ort from "onnxruntime-node";
import { toOnnx } from "./onnx.js";
import { DYNAMIC, type Shape, type Tensor, type Values } from "./tensor.js";

export const RUNTIME_VERSION: string = ort.env.versions.common;

export interface Compute {
  /** All cores unless given. */
  threads?: number;
}

export interface Port {
  name: string;
  type: string;
  shape: Shape;
}

export interface Session<Output extends string = string> {
  inputs: Port[];
  /** Inputs that the graph does not use are ignored. */
  run(inputs: Record<string, Values | { shape: Shape; data: BigInt64Array }>): Promise<Record<Output, Values>>;
  release(): Promise<void>;
}

export async function openSession<Output extends string>(
  model: Uint8Array | string,
  { threads }: Compute = {},
): Promise<Session<Output>> {
  const session = await ort.InferenceSession.create(model as Uint8Array, {
    intraOpNumThreads: threads ?? availableParallelism(),
    // Higher levels, and the rewrite switched off below, fuse operations into kernels that are slower in our layout.
    graphOptimizationLevel: "basic",
    // A planned arena takes nearly twice the memory and is no faster.
    enableMemPattern: false,
    logSeverityLevel: 4,
    extra: {
      session: { set_denormal_as_zero: "1" },
      optimization: { disable_specified_optimizers: "GemmTransposeFusion" },
    },
  });
  return {
    inputs: session.inputMetadata.map((port) => ({
      name: port.name,
      type: port.isTensor ? port.type : "not a tensor",
      shape: port.isTensor ? port.shape.map((size) => (typeof size === "number" ? size : DYNAMIC)) : [],
    })),
    async run(inputs) {
      const feeds = session.inputNames.map((name) => [
        name,
        new ort.Tensor(inputs[name].data as Float32Array, inputs[name].shape),
      ]);
      const results = Object.entries(await session.run(Object.fromEntries(feeds)));
      const outputs = results.map(([name, { dims, data }]) => [name, { shape: dims, data }]);
      return Object.fromEntries(outputs);
    },
    release: () => session.release(),
  };
}

export function compile<Output extends string>(
  outputs: Record<Output, Tensor>,
  compute?: Compute,
): Promise<Session<Output>> {
  return openSession(toOnnx(outputs), compute);
}

/** Hands `resource` to `work` and releases it however that ends. */
export async function using<Resource extends { release(): Promise<void> }, Result>(
  resource: Promise<Resource>,
  work: (resource: Resource) => Promise<Result>,
): Promise<Result> {
  const opened = await resource;
  try {
    return await work(opened);
  } finally {
    await opened.release();
  }
}
