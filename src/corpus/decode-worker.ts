/** A worker thread of `decodeAll`: a path in, its result out. */
import { parentPort } from "node:worker_threads";
import { decodeIntoStore } from "./decode-one.js";

parentPort?.on("message", async (path: string) => parentPort?.postMessage(await decodeIntoStore(path)));
