/** Symbolic tensors to the bytes of an ONNX model. */
import { create, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import {
  type AttributeProtoSchema,
  AttributeProto_AttributeType as AttributeType,
  TensorProto_DataType as DataType,
  ModelProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from "onnx-buf";
import { bytesOf, range } from "../base/collections.js";
import { VERSION } from "../base/version.js";
import { type Attribute, ancestry, type Shape, type Source, type Tensor } from "./tensor.js";

const OPSET = 18n;
const IR_VERSION = 8n;

const DATA_TYPES = {
  Float32Array: DataType.FLOAT,
  BigInt64Array: DataType.INT64,
  Int8Array: DataType.INT8,
  Uint8Array: DataType.UINT8,
};

function encodeAttribute([name, value]: [string, Attribute]): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === "number") return { name, type: AttributeType.INT, i: BigInt(value) };
  if (typeof value === "string") return { name, type: AttributeType.STRING, s: Buffer.from(value) };
  if ("float" in value) return { name, type: AttributeType.FLOAT, f: value.float };
  return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
}

function describe(
  name: string,
  shape: Shape,
  axisNames: readonly string[],
): MessageInitShape<typeof ValueInfoProtoSchema> {
  const dim = shape.map((size, axis) => ({
    value: Number.isNaN(size)
      ? { case: "dimParam" as const, value: axisNames[axis] ?? `${name}_${axis}` }
      : { case: "dimValue" as const, value: BigInt(size) },
  }));
  return { name, type: { value: { case: "tensorType", value: { elemType: DataType.FLOAT, shape: { dim } } } } };
}

/** The model that computes `outputs`. Whatever they do not depend on is left out. */
export function toOnnx(outputs: Record<string, Tensor>, metadata: Record<string, string> = {}): Uint8Array {
  const input: MessageInitShape<typeof ValueInfoProtoSchema>[] = [];
  const initializer: MessageInitShape<typeof TensorProtoSchema>[] = [];
  const node: MessageInitShape<typeof NodeProtoSchema>[] = [];

  const named = Object.entries(outputs);
  const tensorOf = new Map<Source, Tensor>();
  const sourcesOf = (tensors: readonly Tensor[]): Source[] =>
    tensors.map((x) => {
      tensorOf.set(x.source, x);
      return x.source;
    });
  const sources = ancestry(sourcesOf(Object.values(outputs)), (s) => (s.kind === "node" ? sourcesOf(s.inputs) : []));

  // Numbered by position, not id, so that one model always gives the same bytes.
  const position = new Map(sources.map((source, index) => [source, index]));
  // A node that writes an output directly spares a copy.
  const nameOf = ({ source, slot }: Pick<Tensor, "source" | "slot">): string => {
    if (source.kind === "input") return source.name;
    const asOutput = named.find(([, x]) => source.kind === "node" && x.source === source && x.slot === slot);
    return asOutput?.[0] ?? `t${position.get(source)}_${slot}`;
  };

  let axisNames: readonly string[] = [];
  for (const source of sources) {
    const tensor = tensorOf.get(source) as Tensor;
    if (source.kind === "input") {
      input.push(describe(source.name, tensor.shape, source.axisNames));
      if (source.axisNames.length > 0) axisNames = source.axisNames;
    } else if (source.kind === "constant") {
      initializer.push({
        name: nameOf(tensor),
        dataType: DATA_TYPES[source.data[Symbol.toStringTag]],
        dims: tensor.shape.map(BigInt),
        rawData: bytesOf(source.data),
      });
    } else {
      const path = source.operator.split(".");
      node.push({
        name: `${tensor.layer?.name ?? ""}/${source.operator}_${position.get(source)}`,
        opType: path.pop(),
        domain: path.join("."),
        input: source.inputs.map(nameOf),
        output: range(source.outputCount).map((slot) => nameOf({ source, slot })),
        attribute: Object.entries(source.attributes).map(encodeAttribute),
      });
    }
  }
  const output = named.map(([name, tensor]) => {
    if (nameOf(tensor) !== name) node.push({ name, opType: "Identity", input: [nameOf(tensor)], output: [name] });
    // Only a leading axis is known to be the input's.
    return describe(name, tensor.shape, axisNames.slice(0, 1));
  });

  const domains = new Set(["", ...node.map(({ domain }) => domain ?? "")]);
  const model = create(ModelProtoSchema, {
    irVersion: IR_VERSION,
    opsetImport: [...domains].map((domain) => ({ domain, version: domain ? 1n : OPSET })),
    producerName: "paddingback",
    producerVersion: VERSION,
    metadataProps: Object.entries(metadata).map(([key, value]) => ({ key, value })),
    graph: { name: "paddingback", input, initializer, node, output },
  });
  return toBinary(ModelProtoSchema, model);
}
