/** Runs graphs on ONNX Runtime. */
import { availableParallelism } from "node:os";
import ort from "onnxruntime-node";
import { InputError, messageOf } from "../base/errors.js";
import { CPU_FUSIONS } from "./fusions.js";
import { toOnnx } from "./onnx.js";
import { rewrite } from "./rewrite.js";
import { DYNAMIC, input, type Shape, type Tensor, type Values } from "./tensor.js";

export const RUNTIME_VERSION: string = ort.env.versions.common;

export interface Compute {
  /** All cores unless given. */
  threads?: number;
  device?: "cpu" | "webgpu" | "cuda";
}

// Faults reach us as exceptions, so the runtime need not print them too.
ort.env.logLevel = "fatal";

const REMEDIES = {
  webgpu: "it needs a GPU with a Vulkan, Metal or Direct3D 12 driver",
  cuda: "it needs an NVIDIA GPU and the libraries that `npm run fetch-cuda` fetches",
};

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

export async function createRuntimeSession(
  model: Uint8Array | string,
  { threads, device = "cpu" }: Compute,
  {
    config,
    ...options
  }: Pick<ort.InferenceSession.SessionOptions, "preferredOutputLocation"> & { config?: object } = {},
): Promise<ort.InferenceSession> {
  try {
    return await ort.InferenceSession.create(model as Uint8Array, {
      executionProviders: [device],
      intraOpNumThreads: threads ?? availableParallelism(),
      // Higher levels, and the rewrite switched off below, fuse operations into kernels that are slower in our layout.
      graphOptimizationLevel: "basic",
      // A planned arena takes nearly twice the memory and is no faster.
      enableMemPattern: false,
      logSeverityLevel: 4,
      extra: {
        session: { set_denormal_as_zero: "1", ...config },
        optimization: { disable_specified_optimizers: "GemmTransposeFusion" },
      },
      ...options,
    });
  } catch (error) {
    if (device === "cpu") throw error;
    throw new InputError(`cannot use ${device}: ${REMEDIES[device]} (${messageOf(error).trim().split("\n")[0]})`);
  }
}

export const toRuntime = ({ data, shape }: Inputs[string]): ort.Tensor => new ort.Tensor(data as Float32Array, shape);

export const fromRuntime = ({ dims, data }: ort.Tensor): Values => ({ shape: dims, data: data as Float32Array });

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
