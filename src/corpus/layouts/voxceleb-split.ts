/** VoxCeleb1's `iden_split.txt`: on each line 1, 2 or 3, then a path from the speaker's folder on. */
import { dirname, join } from "node:path";
import { InputError } from "../../base/errors.js";
import { type CorpusFile, inOrder, type Listing } from "../listing.js";
import { atLine, readLines } from "./rows.js";
import { audioBelow, withoutExtension } from "./walk.js";

const PARTS = ["train", "validation", "test"] as const;

/** The two archives may be unpacked anywhere below the list, and their files may have been converted. */
export function listVoxCelebSplit(bytes: Buffer, path: string): Listing {
  const folder = dirname(path);
  const found = new Map(audioBelow(folder).map((names) => [withoutExtension(names.slice(-3).join("/")), names]));
  const files = readLines(bytes).map(({ line, text }) =>
    atLine(line, (): CorpusFile => {
      const [, digit, id, recording, speaker] =
        /^([123])\s+((([^/]+)\/[^/]+)\/[^/]+)$/.exec(text.replaceAll("\\", "/")) ?? [];
      if (!id) throw new InputError("expected 1, 2 or 3 and a path such as id10001/VIDEO/00001.wav");
      const names = found.get(withoutExtension(id));
      const refusal = names ? undefined : `${id} is not below ${folder}`;
      return { id, path: join(folder, ...(names ?? [])), speaker, recording, part: PARTS[Number(digit) - 1], refusal };
    }),
  );
  return { layout: "voxceleb-split", files: inOrder(files) };
}
