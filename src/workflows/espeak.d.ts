declare module "@echogarden/espeak-ng-emscripten" {
  export interface Synthesiser {
    set_voice(name: string): number;
    set_rate(wordsPerMinute: number): void;
    get_samplerate(): number;
    synthesize(text: string, onSamples: (samples: Int16Array) => boolean): void;
  }
  export default function load(): Promise<{ eSpeakNGWorker: new () => Synthesiser }>;
}
