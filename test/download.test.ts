import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { create } from "tar";
import { afterEach, expect, test, vi } from "vitest";
import { encodeWav } from "../src/audio/wav.js";
import { openCorpus } from "../src/corpus/corpus.js";
import { download } from "../src/corpus/download.js";
import { cache } from "../src/index.js";
import { noise, put, scratch } from "./support/fixtures.js";

const FILE = "LibriSpeech/test-clean/19/198/19-198-0001.wav";
const SOUND = encodeWav(noise(60_000), 16);

function archiveOf(extra = []) {
  const root = scratch();
  put(join(root, "inner", FILE), SOUND);
  put(join(root, "outside.txt"), "x");
  symlinkSync(root, join(root, "inner/LibriSpeech/link"));
  return create({ sync: true, gzip: true, preservePaths: true, cwd: join(root, "inner") }, [
    "LibriSpeech",
    ...extra,
  ]).read();
}

const servers = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
  vi.unstubAllEnvs();
});

/** The first answer breaks off after `cutAt` bytes, if that is given. */
async function serve(bytes, { cutAt, honoursRange = true } = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    const asked = Number(/\d+/.exec(request.headers.range)[0]);
    requests.push([request.url, asked]);
    const from = honoursRange ? asked : 0;
    response.writeHead(honoursRange ? 206 : 200, { "content-length": bytes.length - from });
    if (!cutAt || requests.length > 1) return response.end(bytes.subarray(from));
    response.write(bytes.subarray(0, cutAt), () => setTimeout(() => response.destroy(), 300));
  });
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const md5 = createHash("md5").update(bytes).digest("hex");
  return { url: `http://127.0.0.1:${server.address().port}`, md5, requests };
}

test.each([true, false])("a broken download goes on, whether or not the server resumes (%s)", async (honoursRange) => {
  const [archive, parent] = [await serve(archiveOf(), { cutAt: 50_000, honoursRange }), scratch()];
  const folder = join(parent, "corpus");
  await expect(download(archive, folder)).rejects.toThrow("repeat the command");
  expect(existsSync(folder)).toBe(false);
  const onProgress = vi.fn();
  await download(archive, folder, { onProgress });
  await download(archive, folder);
  expect(archive.requests.map(([, from]) => from)).toEqual([0, 50_000]);
  const [last] = onProgress.mock.lastCall;
  expect(last.done).toBe(last.total);
  expect(readFileSync(join(folder, FILE)).equals(SOUND)).toBe(true);
  expect([readdirSync(parent), readdirSync(join(folder, "LibriSpeech"))]).toEqual([["corpus"], ["test-clean"]]);
});

test("two downloads at once both finish", async () => {
  const [archive, folder] = [await serve(archiveOf()), join(scratch(), "corpus")];
  await Promise.all([download(archive, folder), download(archive, folder)]);
  expect(readFileSync(join(folder, FILE)).equals(SOUND)).toBe(true);
});

test("an archive with a path that leads outside is refused", async () => {
  const parent = scratch();
  await expect(download(await serve(archiveOf(["../outside.txt"])), join(parent, "corpus"))).rejects.toThrow("'..'");
  expect(readdirSync(parent)).toEqual(["corpus.tar.gz"]);
});

test("librispeech:SUBSET asks the mirror, checks the MD5, uses the cache, and the cache can be cleared", async () => {
  const mirror = await serve(archiveOf());
  vi.stubEnv("PADDINGBACK_LIBRISPEECH_URL", mirror.url);
  await expect(openCorpus("librispeech:test")).rejects.toThrow("choose from dev-clean");
  await expect(openCorpus("librispeech:test-clean")).rejects.toThrow(`its MD5 is ${mirror.md5}, not 32fa31d2`);
  const { folder } = await cache();
  expect(readdirSync(join(folder, "downloads"))).toEqual([]);

  await download(mirror, join(folder, "downloads/test-clean"));
  expect((await openCorpus("librispeech:test-clean")).summary).toMatchObject({ layout: "librispeech", files: 1 });
  expect(mirror.requests.map(([path]) => path)).toEqual(["/test-clean.tar.gz", "/"]);
  const sizes = ({ parts }) => parts.map(({ bytes }) => bytes);
  expect(sizes(await cache())).toEqual([120_256, SOUND.length, 0]);
  expect(sizes(await cache({ clear: ["decoded"] }))).toEqual([0, SOUND.length, 0]);
});
