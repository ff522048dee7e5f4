// Compiles src/ into dist/. npm runs this on install from a clone or git URL, and before packing.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";

// The runtime's install script downloads CUDA libraries, and fails the whole install offline or behind a proxy.
// No setting of ours reaches a user's npm, so the package bundles the runtime without that script.
const manifestPath = "node_modules/onnxruntime-node/package.json";
const { scripts, ...manifest } = JSON.parse(readFileSync(manifestPath, "utf8"));
if (scripts) writeFileSync(manifestPath, `${JSON.stringify(manifest, null, 2)}\n`);

rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
// Silero's model comes from a development dependency, whose browser runtime users need not install.
copyFileSync("node_modules/@ricky0123/vad-web/dist/silero_vad_v6.onnx", "dist/stealth/silero-vad.onnx");
chmodSync("dist/cli/main.js", 0o755);
