/** Calls one function of the library with JSON options, and prints how many seconds the call alone took. */
import * as library from "../dist/index.js";

const [name, options] = process.argv.slice(2);
const work = Reflect.get(library, name) as (options: unknown) => Promise<unknown>;
const began = performance.now();
await work(JSON.parse(options));
console.log((performance.now() - began) / 1000);
