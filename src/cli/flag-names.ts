export function flagFor(setting: string): string {
  return `--${setting.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** The library's complaint about `learningRate`, as one about the `--learning-rate` that the user typed. */
export function inFlagTerms(message: string, args: readonly string[]): string {
  return message.replace(/^([a-z]+)(?:\.\d+)?(?=: )/i, (whole, setting: string) =>
    args.some((arg) => arg.split("=")[0] === flagFor(setting)) ? flagFor(setting) : whole,
  );
}
