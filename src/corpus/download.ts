/** Fetches an archive, checks it and unpacks it. Whatever is interrupted resumes or starts again cleanly. */
import { createHash, randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  createReadStream,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeSync,
} from "node:fs";
import { pipeline } from "node:stream/promises";
import { InputError, messageOf } from "../base/errors.js";
import { systemReason } from "../base/files.js";
import type { Hooks } from "../base/progress.js";

const [PARTIAL_CONTENT, NOTHING_LEFT] = [206, 416];

export interface Archive {
  url: string;
  md5: string;
}

const megabytes = (bytes: number): string => Math.round(bytes / 1e6).toLocaleString("en");

/** Each byte is written at its own place, so two downloads of one file at once do no harm. */
async function fetchRest(url: string, descriptor: number, { signal, onProgress }: Hooks): Promise<void> {
  const held = fstatSync(descriptor).size;
  const response = await fetch(url, { signal, headers: { range: `bytes=${held}-`, "accept-encoding": "identity" } });
  if (response.status === NOTHING_LEFT) return;
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status} ${response.statusText}`);
  let done = response.status === PARTIAL_CONTENT ? held : 0;
  const total = done + Number(response.headers.get("content-length") ?? Number.NaN);
  for await (const chunk of response.body) {
    for (let at = 0; at < chunk.length; ) at += writeSync(descriptor, chunk, at, chunk.length - at, done + at);
    done += chunk.length;
    if (total) onProgress?.({ task: "Downloading", done, total, label: `${megabytes(done)}/${megabytes(total)} MB` });
  }
}

async function md5Of(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash("md5");
  await pipeline(createReadStream(path), hash, { signal });
  return hash.digest("hex");
}

/** Only files and folders are taken, and a path that leads outside `folder` is an error. */
async function unpack(archive: string, folder: string, signal?: AbortSignal): Promise<void> {
  const { extract } = await import("tar");
  const partial = `${folder}.${randomUUID()}.partial`;
  mkdirSync(partial);
  try {
    await extract({
      file: archive,
      cwd: partial,
      strict: true,
      preserveOwner: false,
      filter: (_, entry) => !signal?.aborted && "type" in entry && ["File", "Directory"].includes(entry.type),
    });
    signal?.throwIfAborted();
    if (!existsSync(folder)) renameSync(partial, folder);
  } finally {
    rmSync(partial, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** `folder` appears only when it is whole. Its parent must exist. */
export async function download({ url, md5 }: Archive, folder: string, hooks: Hooks = {}): Promise<void> {
  if (existsSync(folder)) return;
  const archive = `${folder}.tar.gz`;
  hooks.onNote?.(`Downloading ${url}`);
  try {
    const descriptor = openSync(archive, constants.O_RDWR | constants.O_CREAT);
    await fetchRest(url, descriptor, hooks).finally(() => closeSync(descriptor));
    hooks.onNote?.("Checking and unpacking it");
    const found = await md5Of(archive, hooks.signal);
    if (found !== md5) {
      rmSync(archive);
      throw new Error(`its MD5 is ${found}, not ${md5}, so it was deleted`);
    }
    await unpack(archive, folder, hooks.signal);
    rmSync(archive, { force: true });
  } catch (error) {
    hooks.signal?.throwIfAborted();
    // Another run may have finished first, and removed the archive.
    if (existsSync(folder)) return;
    const cause = error instanceof Error && error.cause ? messageOf(error.cause) : systemReason(error);
    throw new InputError(`cannot download ${url}: ${cause}; repeat the command to go on`);
  }
}
