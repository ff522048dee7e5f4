/** Every command, and the same work through the library, on a small and a large input. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { quantile, range } from "../dist/base/collections.js";
import type * as library from "../dist/index.js";
import { readAudio, SAMPLE_RATE, writeAudio } from "../dist/index.js";
import { COMMAND, flagsOf, type Measured, measure, pathTo, SCRATCH } from "./measure.js";

const LARGE_FILE_SECONDS = 300;
const QUICK_REPEATS = 5;

interface Job {
  command: string;
  /** Where the library calls it something else. */
  call?: keyof typeof library;
  /** Options that the command takes as arguments, in order. */
  positional?: Record<string, string | string[]>;
  flags?: Record<string, string | number | boolean | string[]>;
  label?: string;
  /** It does all its work again when repeated, so the median of several is taken. */
  repeatable?: boolean;
}

interface Input {
  data: string;
  file: string;
  channels: number;
}

/** Later jobs use what earlier ones leave in `folder`. */
function jobsFor({ data, file, channels }: Input, folder: string): Job[] {
  const out = (name: string): string => join(folder, name);
  const [run, trigger, grid] = [out("run"), "padding-zero", `${folder}.yaml`];
  const brief = { channels: 16, steps: 20 };
  writeFileSync(grid, JSON.stringify({ corpora: [data], triggers: [trigger], seeds: [1, 2, 3, 4], ...brief }));
  return [
    {
      command: "trigger",
      call: "triggerFile",
      positional: { trigger, input: file, output: out("a.wav") },
      repeatable: true,
    },
    { command: "run", label: "run --steps 400", flags: { data, trigger, steps: 400, out: run } },
    { command: "identify", positional: { run, files: [file] }, repeatable: true },
    { command: "export", call: "exportOnnx", positional: { run, output: out("model.onnx") } },
    { command: "report", positional: { folder: run } },
    { command: "probe", positional: { model: run }, flags: { data } },
    { command: "defend", label: "defend --with unlearn", positional: { run }, flags: { with: "unlearn" } },
    { command: "robustness", positional: { run } },
    { command: "stealth", flags: { data, trigger: [trigger, "style-5"] } },
    { command: "poison", flags: { data, trigger, out: out("poisoned") } },
    { command: "scan", positional: { data } },
    { command: "scan", label: "scan --deep", positional: { data }, flags: { deep: true } },
    { command: "study", label: "study, 4 brief cells", positional: { grid }, flags: { out: out("study") } },
    {
      command: "reproduce",
      label: "reproduce, 5 brief cells",
      positional: { part: "lengths" },
      flags: { data: [data], ...brief, out: out("paper") },
    },
    { command: "cache", repeatable: true },
    { command: "bench", flags: { channels } },
  ];
}

const ROUTES = {
  command: ({ command, positional = {}, flags = {} }: Job, cache: string): Measured =>
    measure(process.execPath, [COMMAND, command, ...Object.values(positional).flat(), ...flagsOf(flags)], cache),
  library({ command, call, positional, flags }: Job, cache: string): Measured {
    const args = [pathTo("call-library.js"), call ?? command, JSON.stringify({ ...positional, ...flags })];
    const measured = measure(process.execPath, args, cache);
    return { ...measured, seconds: Number(measured.stdout) };
  },
};
type Route = keyof typeof ROUTES;

/** `folder` has its own cache, so the first job to need the corpus decodes it. */
function figuresOf(job: Job, route: Route, folder: string): string {
  const runs = range(job.repeatable ? QUICK_REPEATS : 1).map(() => ROUTES[route](job, join(folder, "cache")));
  const seconds = quantile(
    runs.map((run) => run.seconds),
    0.5,
  );
  return `${seconds.toFixed(seconds < 1 ? 2 : 1)} s, ${runs[0].peakMemoryMiB} MiB`;
}

export async function commandTable(data?: string): Promise<string[][]> {
  const routes = Object.keys(ROUTES) as Route[];
  const demoOf = (route: Route): string => join(SCRATCH, `demo-${route}`);
  const rows = new Map<string, string[]>([
    ["--help", [figuresOf({ command: "--help", repeatable: true }, "command", SCRATCH)]],
    [
      "demo",
      routes.map((route) =>
        figuresOf({ command: "demo", flags: { out: demoOf(route) } }, route, `${demoOf(route)}-work`),
      ),
    ],
  ]);

  const small = {
    data: join(demoOf("command"), "voices"),
    file: join(demoOf("command"), "original.wav"),
    channels: 128,
  };
  const longFile = join(SCRATCH, "long.wav");
  const { samples } = await readAudio(small.file);
  await writeAudio(
    longFile,
    new Float32Array(LARGE_FILE_SECONDS * SAMPLE_RATE).map((_, i) => samples[i % samples.length]),
  );
  const inputs = { small, ...(data && { large: { data, file: longFile, channels: 512 } }) };
  for (const [name, input] of Object.entries(inputs)) {
    for (const route of routes) {
      const folder = join(SCRATCH, `${name}-${route}`);
      for (const job of jobsFor(input, folder)) {
        const label = job.label ?? job.command;
        console.error(`${name} input, ${route}: ${label}`);
        rows.set(label, [...(rows.get(label) ?? []), figuresOf(job, route, folder)]);
      }
    }
  }
  const header = ["Work", ...Object.keys(inputs).flatMap((name) => routes.map((route) => `${name}: ${route}`))];
  return [header, ...[...rows].map(([label, figures]) => header.map((_, i) => [label, ...figures][i] ?? ""))];
}
