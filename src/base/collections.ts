/** 0, 1, ..., count − 1. */
export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

export function total(values: Iterable<number>): number {
  let sum = 0;
  for (const value of values) sum += value;
  return sum;
}

export function average(values: readonly number[]): number {
  return total(values) / values.length;
}

/** At most `count` of the items, evenly spaced and in order. */
export function spread<T>(items: readonly T[], count: number): T[] {
  const kept = Math.min(count, items.length);
  return range(kept).map((i) => items[Math.floor(((i + 0.5) * items.length) / kept)]);
}

export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The value below which `share` of the values lie. */
export function quantile(values: ArrayLike<number>, share: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))];
}

export function indexOfLargest(values: ArrayLike<number>): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) if (values[i] > values[best]) best = i;
  return best;
}

export function joinFloats(parts: readonly Float32Array[]): Float32Array {
  const joined = new Float32Array(total(parts.map((part) => part.length)));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

/** The memory behind a typed array, not a copy of it. */
export function bytesOf(view: ArrayBufferView): Buffer<ArrayBuffer> {
  return Buffer.from(view.buffer as ArrayBuffer, view.byteOffset, view.byteLength);
}

/** Runs `make` at the first call, and gives that result at every call. */
export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** The keys of a table, typed as such. */
export function keysOf<Table extends object>(table: Table): (keyof Table & string)[] {
  return Object.keys(table) as (keyof Table & string)[];
}

/** The earliest, among equally common ones. */
export function mostCommon<T>(items: readonly T[]): T {
  return [...groupBy(items, (item) => item).values()].reduce((a, b) => (b.length > a.length ? b : a))[0];
}
