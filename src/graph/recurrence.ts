/** A graph that is run again and again, each time on the state that it gave last. On WebGPU that state stays there. */
import type ort from "onnxruntime-node";
import { createRuntimeSession, fromRuntime, toRuntime } from "./runtime.js";
import { type Compute, type Inputs, tailoredOnnx } from "./session.js";
import { input, type Tensor, type Values } from "./tensor.js";

export interface Transition<Part extends string> {
  next: Record<Part, Tensor>;
  result: Tensor;
}

export interface Recurrence<Part extends string> {
  /** Advances the state by the graph that `build` gives for `variant`, and returns that graph's result. */
  advance(variant: number, inputs: Inputs): Promise<Values>;
  read(): Promise<Record<Part, Values>>;
  release(): Promise<void>;
}

const nextName = (part: string): string => `next.${part}`;

/** Each variant is compiled when it is first used. */
export async function openRecurrence<Part extends string>(
  initial: Record<Part, Values>,
  build: (state: Record<Part, Tensor>, variant: number) => Transition<Part>,
  compute: Compute = {},
): Promise<Recurrence<Part>> {
  const parts = Object.keys(initial) as Part[];
  const byPart = <T>(make: (part: Part) => T): Record<Part, T> =>
    Object.fromEntries(parts.map((part) => [part, make(part)])) as Record<Part, T>;
  const asOutputs = <T>(make: (part: Part) => T): Record<string, T> =>
    Object.fromEntries(parts.map((part) => [nextName(part), make(part)]));
  const symbols = byPart((part) => input(part, initial[part].shape));
  const isResident = compute.device === "webgpu";
  const residence = {
    preferredOutputLocation: asOutputs(() => "gpu-buffer" as const),
    config: { disable_cpu_ep_fallback: "1" },
  };

  const sessions = new Map<number | "reader", ort.InferenceSession>();
  async function sessionFor(variant: number | "reader"): Promise<ort.InferenceSession> {
    const known = sessions.get(variant);
    if (known) return known;
    const { next, ...others } = variant === "reader" ? { next: symbols } : build(symbols, variant);
    const model = tailoredOnnx({ ...asOutputs((part) => next[part]), ...others }, compute);
    const session = await createRuntimeSession(model, compute, isResident && variant !== "reader" ? residence : {});
    sessions.set(variant, session);
    return session;
  }

  let state = byPart((part) => toRuntime(initial[part]));
  const discard = (): void => {
    if (isResident) for (const part of parts) state[part].dispose();
  };
  return {
    async advance(variant, inputs) {
      const session = await sessionFor(variant);
      const feeds = session.inputNames.map((name) => [name, state[name as Part] ?? toRuntime(inputs[name])]);
      const outputs = await session.run(Object.fromEntries(feeds));
      discard();
      state = byPart((part) => outputs[nextName(part)]);
      return fromRuntime(outputs.result);
    },
    async read() {
      if (!isResident) return byPart((part) => fromRuntime(state[part]));
      // Asking a device's tensor for its data aborts the process, so a graph that does nothing brings it back.
      const copies = await (await sessionFor("reader")).run(state);
      return byPart((part) => fromRuntime(copies[nextName(part)]));
    },
    async release() {
      discard();
      for (const session of sessions.values()) await session.release();
    },
  };
}
