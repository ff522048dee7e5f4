/** MP3 in, through mpg123. That decodes whatever it is given, so the frames are first checked to be whole. */
import { InputError } from "../base/errors.js";
import { checkLength, mixedDown, type Recording, UnsupportedFormat } from "./samples.js";

const HEADER_BYTES = 4;
/** Layer III's, by the header's index. Zero marks a free or forbidden rate. */
const KILOBITS = {
  mpeg1: [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0],
  mpeg2: [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0],
};
/** What MPEG 2.5, a reserved version, MPEG 2 and MPEG 1 divide the three rates by. */
const RATE_DIVISORS = [4, Number.NaN, 2, 1];
const RATES = [44_100, 48_000, 32_000, Number.NaN];
const TRAILING_TAG = /^(TAG|APETAGEX|LYRICSBEGIN|ID3)/;

interface Frame {
  bytes: number;
  samples: number;
  sampleRate: number;
  channels: number;
  /** Where an encoder's note of the file's length would stand. */
  noteOffset: number;
}

function frameAt(bytes: Buffer, at: number): Frame | undefined {
  if (at + HEADER_BYTES > bytes.length || bytes[at] !== 0xff || (bytes[at + 1] & 0xe6) !== 0xe2) return undefined;
  const divisor = RATE_DIVISORS[(bytes[at + 1] >> 3) & 3];
  const isMpeg1 = divisor === 1;
  const kilobits = KILOBITS[isMpeg1 ? "mpeg1" : "mpeg2"][bytes[at + 2] >> 4];
  const sampleRate = RATES[(bytes[at + 2] >> 2) & 3] / divisor;
  if (!kilobits || !sampleRate) return undefined;
  const samples = isMpeg1 ? 1152 : 576;
  const channels = bytes[at + 3] >> 6 === 3 ? 1 : 2;
  const sideInformation = isMpeg1 ? [17, 32] : [9, 17];
  return {
    bytes: Math.floor((125 * samples * kilobits) / sampleRate) + ((bytes[at + 2] >> 1) & 1),
    samples,
    sampleRate,
    channels,
    noteOffset: HEADER_BYTES + sideInformation[channels - 1],
  };
}

export const isMp3 = (bytes: Buffer): boolean => frameAt(bytes, 0) !== undefined;

/** LAME and ffmpeg write the count of frames, and of bytes, into a first frame of silence. */
function checkAgainstNote(audio: Buffer, { noteOffset }: Frame, frames: number): void {
  const note = audio.subarray(noteOffset, noteOffset + 16);
  if (note.length < 16 || !/^(Xing|Info)/.test(note.toString("latin1")) || !(note[7] & 1)) return;
  const [declared, declaredBytes] = [note.readUInt32BE(8), note.readUInt32BE(12)];
  // Some encoders count the note's own frame. Only the bytes tell that from a lost last frame.
  if (declared === 0 || declared === frames - 1 || (declared === frames && declaredBytes === audio.length)) return;
  throw new InputError(`cut short or damaged: it should hold ${declared} frames, found ${frames - 1}`);
}

export async function decodeMp3(bytes: Buffer): Promise<Recording> {
  const first = frameAt(bytes, 0);
  if (!first) throw new UnsupportedFormat("not an MP3 file");
  const { sampleRate } = first;
  let [end, frames, channels] = [0, 0, 1];
  for (let frame: Frame | undefined = first; frame; frame = frameAt(bytes, end)) {
    if (frame.sampleRate !== sampleRate) throw new InputError(`damaged: its sample rate changes at byte ${end}`);
    channels = Math.max(channels, frame.channels);
    end += frame.bytes;
    frames++;
  }
  if (end > bytes.length) throw new InputError(`cut short in frame ${frames}`);
  const rest = bytes.subarray(end);
  if (!TRAILING_TAG.test(rest.toString("latin1", 0, 11)) && rest.some((byte) => byte !== 0))
    throw new InputError(`cut short or damaged after frame ${frames}`);
  checkAgainstNote(bytes.subarray(0, end), first, frames);
  checkLength(frames * first.samples, sampleRate);

  const { default: decode } = await import("@audio/decode-mp3");
  const { channelData } = await decode(bytes.subarray(0, end));
  if (!channelData[0]?.length) throw new InputError("cut short or damaged: none of its frames can be decoded");
  return { samples: mixedDown(channelData.slice(0, channels)), sampleRate, channels };
}
