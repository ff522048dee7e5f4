/// <reference lib="dom" />

/**
 * The blind listening test. It runs in the reader's browser from its own source text, so it may use nothing
 * from outside its body.
 */
export function startListeningTest(): void {
  const TRIALS = 10;
  const find = <T extends HTMLElement>(selector: string): T => document.querySelector(selector) as T;
  const [choice, status, player] = [
    find<HTMLSelectElement>("#abx-trigger"),
    find("#abx-status"),
    find<HTMLAudioElement>("#abx-player"),
  ];
  const answers = [...document.querySelectorAll<HTMLButtonElement>("[data-answer]")];
  let [done, right] = [0, 0];
  let sources: Record<string, string> = {};

  const clipsOf = (row: string): string[] =>
    [...document.querySelectorAll<HTMLAudioElement>(`audio[data-row="${row}"]`)].map(({ src }) => src);
  const allowAnswers = (allowed: boolean): void => {
    for (const button of answers) button.disabled = !allowed;
  };

  /** The chance of doing at least this well by guessing. */
  function chanceOfGuessing(): number {
    let [ways, sum] = [1, 0];
    for (let correct = 0; correct <= TRIALS; correct++) {
      if (correct >= right) sum += ways;
      ways = (ways * (TRIALS - correct)) / (correct + 1);
    }
    return sum / 2 ** TRIALS;
  }

  function nextTrial(): void {
    player.pause();
    allowAnswers(false);
    if (done === TRIALS) {
      const chance = chanceOfGuessing();
      const conclusion =
        chance < 0.05 ? "You can hear this trigger." : "That is no evidence that you hear this trigger.";
      status.textContent = `${right} of ${TRIALS} right. Guessing does as well ${(100 * chance).toFixed(1)}% of the time. ${conclusion}`;
      return;
    }
    const pair = [clipsOf("clean"), clipsOf(choice.value)].map((clips) => clips[done % clips.length]);
    if (Math.random() < 0.5) pair.reverse();
    sources = { A: pair[0], B: pair[1], X: pair[Math.random() < 0.5 ? 0 : 1] };
    status.textContent = `Trial ${done + 1} of ${TRIALS}. Play all three, then say which one X is.`;
  }

  function restart(): void {
    [done, right] = [0, 0];
    nextTrial();
  }

  for (const button of [...document.querySelectorAll<HTMLButtonElement>("[data-play]")]) {
    button.onclick = () => {
      player.src = sources[button.dataset.play as string];
      // Pressing another button interrupts this one, which is no fault.
      player.play().catch(() => {});
      if (button.dataset.play === "X" && done < TRIALS) allowAnswers(true);
    };
  }
  for (const button of answers) {
    button.onclick = () => {
      if (sources[button.dataset.answer as string] === sources.X) right++;
      done++;
      nextTrial();
    };
  }
  choice.onchange = restart;
  find("#abx-restart").onclick = restart;
  restart();
}
