/** Anyone's ONNX speaker model, fed a waveform or an 80-band filterbank. */
import { fromBinary } from "@bufbuild/protobuf";
import { ModelProtoSchema } from "onnx-buf";
import { z } from "zod";
import { joinFloats, range } from "../base/collections.js";
import { InputError, messageOf } from "../base/errors.js";
import { transpose } from "../graph/ops/shape.js";
import { type Compute, compile, openSession, type Port, type Session } from "../graph/session.js";
import { DYNAMIC, input, type Values } from "../graph/tensor.js";
import { MEL_BANDS, MEL_HOP, melFeatures } from "./mel-features.js";

const BATCH = 8;

export interface BlackBox {
  feeding: "waveform" | "filterbank";
  /** The one length that it takes, if it takes only one. */
  fixedSamples?: number;
  /** Each output's vector for each waveform. The waveforms have one length. */
  hear(waves: readonly Float32Array[]): Promise<Record<string, Float32Array[]>>;
  release(): Promise<void>;
}

/** The names of its classes, if it was exported by us. */
export function speakersIn(onnx: Uint8Array): string[] | undefined {
  try {
    const entry = fromBinary(ModelProtoSchema, onnx).metadataProps.find(({ key }) => key === "speakers");
    return z.array(z.string()).parse(JSON.parse(entry?.value ?? ""));
  } catch {
    return undefined;
  }
}

const oneLine = (error: unknown): string => messageOf(error).split("\n")[0];

/** The axis of time, and for a filterbank how [bands, batch, time] must be turned. */
function layoutOf({ name, shape, type }: Port): { timeAxis: number; order?: number[] } {
  if (type === "float32") {
    if (shape.length === 2 || (shape.length === 3 && shape[1] === 1)) return { timeAxis: shape.length - 1 };
    if (shape.length === 3 && shape[2] === MEL_BANDS) return { timeAxis: 1, order: [1, 2, 0] };
    if (shape.length === 3 && shape[1] === MEL_BANDS) return { timeAxis: 2, order: [1, 0, 2] };
  }
  const found = `${type} [${shape.map((size) => size || "?").join(", ")}]`;
  throw new InputError(
    `its input ${name} is ${found}; expected float32 [batch, samples] or a filterbank of ${MEL_BANDS} bands`,
  );
}

/** A path lets the runtime find weights that are stored beside the file. */
export async function openBlackBox(model: string | Uint8Array, compute?: Compute): Promise<BlackBox> {
  const session: Session = await openSession(model, compute).catch((error) => {
    throw new InputError(`not an ONNX model that can be run: ${oneLine(error)}`);
  });
  const [port, ...others] = session.inputs;
  if (!port || others.length > 0)
    throw new InputError(`expected one input, found ${session.inputs.map(({ name }) => name).join(", ") || "none"}`);
  const { timeAxis, order } = layoutOf(port);
  const frontEnd =
    order && (await compile({ features: transpose(melFeatures(input("wave", [DYNAMIC, DYNAMIC])), order) }, compute));
  const [fixedBatch, fixedTime] = [port.shape[0] || undefined, port.shape[timeAxis] || undefined];

  async function hearBatch(waves: readonly Float32Array[]): Promise<[string, Values][]> {
    const [data, samples] = [joinFloats(waves), waves[0].length];
    const fed = frontEnd
      ? (await frontEnd.run({ wave: { shape: [waves.length, samples], data } })).features
      : { shape: port.shape.with(0, waves.length).with(timeAxis, samples), data };
    const outputs = await session.run({ [port.name]: fed }).catch((error) => {
      throw new InputError(`it fails on ${waves.length} clips of ${samples} samples: ${oneLine(error)}`);
    });
    return Object.entries(outputs).filter(
      ([, values]) => values.data instanceof Float32Array && values.data.length >= 2 * waves.length,
    );
  }

  return {
    feeding: order ? "filterbank" : "waveform",
    fixedSamples: fixedTime && (order ? (fixedTime - 1) * MEL_HOP : fixedTime),
    async hear(waves) {
      const heard: Record<string, Float32Array[]> = Object.create(null);
      for (let first = 0; first < waves.length; first += fixedBatch ?? BATCH) {
        const real = waves.slice(first, first + (fixedBatch ?? BATCH));
        // A fixed batch is filled with repeats, whose answers are dropped.
        const size = fixedBatch ?? real.length;
        for (const [name, { data }] of await hearBatch(range(size).map((row) => real[row % real.length]))) {
          const width = data.length / size;
          heard[name] ??= [];
          heard[name].push(...real.map((_, row) => data.subarray(row * width, (row + 1) * width)));
        }
      }
      return heard;
    },
    async release() {
      await Promise.all([session.release(), frontEnd?.release()]);
    },
  };
}
