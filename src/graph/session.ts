/** Runs graphs on ONNX Runtime. */
import ort from "onnxruntime-node";
import { CPU_FUSIONS } from "./fusions.js";
import { toOnnx } from "./onnx.js";
import { rewrite } from "./rewrite.js";
import { createRuntimeSession, fromRuntime, toRuntime } from "./runtime.js";
import { DYNAMIC, input, type Shape, type Tensor, type Values } from "./tensor.js";

export const RUNTIME_VERSION: string = ort.env.versions.common;

export interface Compute {
  /** All cores unless given. */
  threads?: number;
  device?: "cpu" | "webgpu" | "cuda";
}

export interface Port {
  name: string;
  type: string;
  shape: Shape;
}

export type Inputs = Record<string, Values | { shape: Shape; data: BigInt64Array }>;

export interface Session<Output extends string = string> {
  inputs: Port[];
  /** Inputs that the graph does not use are ignored. */
  run(inputs: Inputs): Promise<Record<Output, Values>>;
  release(): Promise<void>;
}

export async function openSession<Output extends string>(
  model: Uint8Array | string,
  compute: Compute = {},
): Promise<Session<Output>> {
  const session = await createRuntimeSession(model, compute);
  return {
    inputs: session.inputMetadata.map((port) => ({
      name: port.name,
      type: port.isTensor ? port.type : "not a tensor",
      shape: port.isTensor ? port.shape.map((size) => (typeof size === "number" ? size : DYNAMIC)) : [],
    })),
    async run(inputs) {
      const feeds = session.inputNames.map((name) => [name, toRuntime(inputs[name])]);
      const results = Object.entries(await session.run(Object.fromEntries(feeds)));
      return Object.fromEntries(results.map(([name, tensor]) => [name, fromRuntime(tensor)])) as Record<Output, Values>;
    },
    release: () => session.release(),
  };
}

/** A model for this runtime and device alone. */
export function tailoredOnnx(outputs: Record<string, Tensor>, { device = "cpu" }: Compute = {}): Uint8Array {
  return toOnnx(device === "cpu" ? rewrite(outputs, CPU_FUSIONS) : outputs);
}

export function compile<Output extends string>(
  outputs: Record<Output, Tensor>,
  compute?: Compute,
): Promise<Session<Output>> {
  return openSession(tailoredOnnx(outputs, compute), compute);
}

/** Fails now, rather than after a corpus has been decoded, if the device is not there. */
export async function checkDevice(compute: Compute): Promise<void> {
  if ((compute.device ?? "cpu") !== "cpu") await (await compile({ y: input("x", [1]) }, compute)).release();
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
