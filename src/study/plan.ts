/** Grids to cells: each distinct run once, checked before any training, with all that is to be measured on it. */

import { basename, dirname } from "node:path";
import { digest } from "../base/digest.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { hashOfModule, isModulePath } from "../base/user-module.js";
import { type Corpus, openCorpus } from "../corpus/corpus.js";
import { absoluteSource, nameOf } from "../corpus/source.js";
import { describeCorpus } from "../report/corpus-text.js";
import { checkPrecision } from "../training/train.js";
import type { TriggerSettings } from "../triggers/table.js";
import { prepareExperiment } from "../workflows/experiment.js";
import type { RunSettings } from "../workflows/settings.js";
import type { StealthOptions } from "../workflows/stealth.js";
import { controlKey } from "./folder.js";
import { type Grid, pointsOf, type RunPoint } from "./grid.js";

export interface RunCell {
  kind: "run";
  id: string;
  corpus: string;
  options: RunPoint;
  settings: RunSettings;
  testClips: number;
  speakerCount: number;
  /** By the key that each result is stored under. */
  defences: Record<string, Grid["defences"][number]>;
  controls: Record<string, TriggerSettings>;
  robustness: boolean;
}

export interface StealthCell {
  kind: "stealth";
  id: string;
  corpus: string;
  options: StealthOptions;
}

export type Cell = RunCell | StealthCell;

export interface Failure {
  cell: string;
  reason: string;
}

export function cellId(words: readonly unknown[], identity: unknown): string {
  return `${words.join("-").replace(/[^\w-]+/g, "-")}-${digest(JSON.stringify(identity)).slice(0, 8)}`;
}

/** Equal for runs that differ only in their attack, so one is the other's clean control. */
export function recipeOf({ corpus, settings }: Pick<RunCell, "corpus" | "settings">): string {
  const { trigger, triggerHash, rate, length, blendRatio, ...recipe } = settings;
  return JSON.stringify([corpus, recipe]);
}

/** Opens each corpus once, which decodes it for all cells, and plans runs on it. */
export class Planner {
  readonly corpora = new Map<string, Corpus & { name: string }>();
  readonly failures: Failure[] = [];

  constructor(private readonly hooks: Hooks) {}

  async open(data: string, skipDamaged: boolean): Promise<Corpus & { name: string }> {
    const path = absoluteSource(data);
    const known = this.corpora.get(path);
    if (known) return known;
    const corpus = await openCorpus(data, { skipDamaged }, this.hooks);
    const taken = [...this.corpora.values()].map(({ name }) => name);
    const name =
      [nameOf(path), `${basename(dirname(path))}/${basename(path)}`].find((short) => !taken.includes(short)) ?? path;
    for (const note of describeCorpus(corpus.summary)) this.hooks.onNote?.(`${name}: ${note}`);
    this.corpora.set(path, { ...corpus, name });
    return { ...corpus, name };
  }

  /** A cell whose settings are refused joins `failures`, and the others go on. */
  async plan(grids: readonly Grid[]): Promise<RunCell[]> {
    const cells = new Map<string, RunCell>();
    for (const grid of grids) {
      const defences = grid.defences.map((name) => [
        isModulePath(name) ? `${basename(name)} ${hashOfModule(name)}` : name,
        name,
      ]);
      for (const options of pointsOf(grid)) {
        const fresh = await this.cellAt(options);
        if (!fresh) continue;
        const cell = cells.get(fresh.id) ?? fresh;
        cells.set(cell.id, cell);
        if (options.trigger === "none") continue;
        Object.assign(cell.defences, Object.fromEntries(defences));
        cell.robustness ||= grid.robustness;
      }
    }
    const all = [...cells.values()];
    const cleanRuns = new Map(
      all.filter(({ settings }) => settings.trigger === "none").map((cell) => [recipeOf(cell), cell]),
    );
    for (const cell of all.filter(({ settings }) => settings.trigger !== "none")) {
      const { trigger, length, blendRatio, pattern } = cell.options;
      const clean = cleanRuns.get(recipeOf(cell));
      if (clean) clean.controls[controlKey(cell.settings)] = { trigger, length, blendRatio, pattern };
    }
    return all;
  }

  private async cellAt(options: RunPoint): Promise<RunCell | undefined> {
    const { data, model, trigger, rate, length, seed } = options;
    const words = [model, basename(trigger), rate, length, seed];
    try {
      checkPrecision(model, options);
      const corpus = await this.open(data, options.skipDamaged);
      const { settings, test, split } = await prepareExperiment(corpus, options);
      const id = cellId(words, [corpus.summary.fingerprint, settings]);
      const sizes = { testClips: test.clips.length, speakerCount: split.speakers.length };
      return {
        kind: "run",
        id,
        corpus: corpus.name,
        options,
        settings,
        ...sizes,
        defences: {},
        controls: {},
        robustness: false,
      };
    } catch (error) {
      this.hooks.signal?.throwIfAborted();
      if (!(error instanceof InputError)) throw error;
      const cell = [nameOf(data), ...words].join(" ");
      if (!this.failures.some((known) => known.cell === cell)) this.failures.push({ cell, reason: error.message });
      return undefined;
    }
  }
}
