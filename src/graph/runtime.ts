/** All that shows ONNX Runtime's own types. They need Node's, so the library's public types must not reach this file. */
import { availableParallelism } from "node:os";
import ort from "onnxruntime-node";
import { InputError, messageOf } from "../base/errors.js";
import type { Compute, Inputs } from "./session.js";
import type { Values } from "./tensor.js";

// Faults reach us as exceptions, so the runtime need not print them too.
ort.env.logLevel = "fatal";

const REMEDIES = {
  webgpu: "it needs a GPU with a Vulkan, Metal or Direct3D 12 driver",
  cuda: "it needs an NVIDIA GPU and the libraries that `npm run fetch-cuda` fetches",
};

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
