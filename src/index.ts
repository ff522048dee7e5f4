/** The public API. Each workflow takes its command's flags in camel case and returns what `--json` prints. */
export { type Audio, readAudio, writeAudio } from "./audio/files.js";
export { SAMPLE_RATE } from "./audio/samples.js";
export { InputError } from "./base/errors.js";
export type { Hooks, Progress } from "./base/progress.js";
export type { ModelName } from "./models/classifier.js";
export type { Evaluation } from "./training/evaluate.js";
export type { Rate } from "./training/rates.js";
export { TRIGGER_NAMES, type TriggerName } from "./triggers/table.js";
export { type Benchmark, type BenchOptions, bench } from "./workflows/bench.js";
export { type Demo, type DemoOptions, demo } from "./workflows/demo.js";
export { type Exported, type ExportOptions, exportOnnx } from "./workflows/export.js";
export { type Identification, type Identifications, type IdentifyOptions, identify } from "./workflows/identify.js";
export { type Run, run } from "./workflows/run.js";
export type { RunOptions, RunSettings } from "./workflows/settings.js";
export { type TriggeredFile, type TriggerFileOptions, triggerFile } from "./workflows/trigger-file.js";
