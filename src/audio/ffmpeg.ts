/** Any other format, through the user's ffmpeg. */
import { constants } from "node:buffer";
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { hasCode, InputError } from "../base/errors.js";
import { MOST_HOURS, type Recording } from "./samples.js";
import { decodeWav } from "./wav.js";

/** Containers that hold their own audio. A playlist could make ffmpeg open other files, or the network. */
const CONTAINERS = "aac,ac3,aiff,amr,ape,asf,au,caf,flac,matroska,mov,mp3,nistsphere,ogg,shn,w64,wav,wv";

/** `reason` says why our own decoders would not do. */
export function decodeWithFfmpeg(path: string, reason: string): Recording {
  const strictly = ["-nostdin", "-v", "error", "-xerror", "-err_detect", "crccheck+explode"];
  const source = ["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-i", `file:${resolve(path)}`];
  // One second past the limit is enough to refuse it by.
  const output = ["-t", String(3600 * MOST_HOURS + 1), "-map", "0:a:0", "-c:a", "pcm_f32le", "-f", "wav", "-"];
  const { error, status, stdout, stderr } = spawnSync("ffmpeg", [...strictly, ...source, ...output], {
    maxBuffer: constants.MAX_LENGTH,
  });
  if (hasCode(error, "ENOENT")) throw new InputError(`${reason}, so it needs ffmpeg, which is not on the PATH`);
  const complaint = error?.message ?? String(stderr).trim().split("\n")[0];
  if (status === 0 && !complaint) return decodeWav(stdout);
  throw new InputError(`${reason}, and ffmpeg cannot read it (${complaint.replace(/^(\[.*?\]|file:.*:) /, "")})`);
}
