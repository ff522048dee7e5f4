/** Loaded into each measured Node process and its children. */
import { appendFileSync } from "node:fs";

process.on("exit", () => appendFileSync(String(process.env.PEAKS_FILE), ` ${process.resourceUsage().maxRSS}`));
