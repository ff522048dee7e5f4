/** Progress on stderr: a bar that redraws itself in a terminal, plain lines anywhere else. */
import type { Progress } from "../base/progress.js";
import { duration } from "../report/format.js";

const BAR_CELLS = 20;
const REDRAW_MS = 100;
const PLAIN_LINE_MS = 10_000;
/** Work that ends sooner leaves no line behind. */
const NOTICEABLE_MS = 1_000;
const CLEAR_LINE = "\r\x1b[K";

export interface Screen {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

function figures({ done, total, label, loss, clipsPerSecond }: Progress, time: string): string {
  const speed = clipsPerSecond !== undefined && `${clipsPerSecond.toFixed(clipsPerSecond < 100 ? 1 : 0)} clips/s`;
  return [label ?? `${done}/${total}`, loss !== undefined && `loss ${loss.toFixed(3)}`, speed, time]
    .filter(Boolean)
    .join("  ");
}

/** The bar takes what room the words leave. */
function withBar({ task, done, total }: Progress, text: string, columns: number): string {
  const cells = Math.max(0, Math.min(BAR_CELLS, columns - task.length - text.length - 4));
  const filled = Math.floor((cells * done) / total);
  return `${task} ${"█".repeat(filled)}${"░".repeat(cells - filled)} ${text}`.slice(0, columns - 1);
}

export class ProgressDisplay {
  private current = { task: "", began: 0, doneAtFirst: 0, shown: 0 };
  private isBarOnScreen = false;

  constructor(private readonly screen: Screen) {}

  show(progress: Progress, now = performance.now()): void {
    const { task, done, total } = progress;
    if (task !== this.current.task) this.current = { task, began: now, doneAtFirst: done, shown: now };
    const { began, doneAtFirst, shown } = this.current;
    const elapsed = now - began;

    if (done === total) {
      this.clear();
      const isWorthALine = elapsed >= NOTICEABLE_MS || progress.loss !== undefined;
      if (isWorthALine) this.screen.write(`${task}  ${figures(progress, `in ${duration(elapsed / 1000)}`)}\n`);
      this.current.task = "";
      return;
    }
    const gap = this.screen.isTTY ? REDRAW_MS : shown === began ? NOTICEABLE_MS : PLAIN_LINE_MS;
    if (now - shown < gap) return;
    this.current.shown = now;
    const text = figures(progress, `${duration((elapsed * (total - done)) / (done - doneAtFirst) / 1000)} left`);
    this.isBarOnScreen = this.screen.isTTY === true;
    this.screen.write(
      this.isBarOnScreen ? CLEAR_LINE + withBar(progress, text, this.screen.columns || 80) : `${task}  ${text}\n`,
    );
  }

  note(text: string): void {
    this.clear();
    this.screen.write(`${text}\n`);
  }

  clear(): void {
    if (this.isBarOnScreen) this.screen.write(CLEAR_LINE);
    this.isBarOnScreen = false;
  }
}
