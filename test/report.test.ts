import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { defend, report, run } from "../src/index.js";
import { table } from "../src/report/document.js";
import { toCsv, toLatex } from "../src/report/table-formats.js";
import { lacks, makeCorpus, onPath, scratch, TINY } from "./support/fixtures.js";

const HOSTILE = "<img src=x onerror=alert(1)>";
const made = {};
beforeAll(async () => {
  const data = makeCorpus();
  renameSync(join(data, "s0"), join(data, HOSTILE));
  made.out = (await run({ data, out: scratch(), ...TINY, target: HOSTILE })).out;
  await defend({ run: made.out, with: "prune" });
  rmSync(data, { recursive: true });
  made.path = join(made.out, "report.html");
});

test("report writes the same file again without the corpus", async () => {
  const first = readFileSync(made.path, "utf8");
  rmSync(made.path);
  await report({ folder: made.out });
  expect(readFileSync(made.path, "utf8")).toBe(first);
});

test("row 17: users' text stays text in CSV and LaTeX", () => {
  const hostile = table("t", "50% & more", [
    ["Speaker", "DACC"],
    ["=1+1", "-0.25"],
    ['a,"b"', "1"],
    ["[\\input{x}_$", "–"],
  ]);
  expect(toCsv(hostile)).toBe('\uFEFFSpeaker,DACC\n\'=1+1,-0.25\n"a,""b""",1\n[\\input{x}_$,\n');
  expect(toLatex(hostile)).toContain("\\caption{50\\% \\& more}\n\\begin{tabular}{lr}");
  expect(toLatex(hostile)).toContain("{[}\\textbackslash{}input\\{x\\}\\_\\$ & -- \\\\");
});

describe.skipIf(lacks("chromium"))("in Chromium", () => {
  beforeAll(async () => {
    made.browser = await chromium.launch({ executablePath: onPath("chromium") });
  });
  afterAll(() => made.browser.close());

  async function open(options, path = made.path) {
    const [page, complaints, url] = [await made.browser.newPage(options), [], pathToFileURL(path).href];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on(
      "request",
      (request) => request.url() !== url && !request.url().startsWith("data:") && complaints.push(request.url()),
    );
    await page.goto(url);
    return { page, complaints };
  }

  test("plots are drawn and audio plays, with no error, request or injected markup", async () => {
    const { page, complaints } = await open();
    const widths = await page.$$eval("figure svg", (plots) =>
      plots.map((plot) => plot.querySelector("[aria-label=line] path, image").getBoundingClientRect().width),
    );
    expect(widths.filter((width) => width > 200)).toHaveLength(6);
    await page.click("h1");
    const played = await page.$$eval("audio[data-row]", (players) =>
      Promise.all(
        players.map(
          (player) =>
            new Promise((resolve, reject) => {
              player.onended = () => resolve(player.duration);
              player.play().catch(reject);
            }),
        ),
      ),
    );
    expect(played).toEqual(Array(6).fill(0.2));
    expect(await page.textContent("header p")).toContain(HOSTILE);
    expect([await page.locator("img").count(), complaints]).toEqual([0, []]);
  });

  test.each([
    [10, "10 of 10 right. Guessing does as well 0.1% of the time. You can hear"],
    [7, "7 of 10 right. Guessing does as well 17.2% of the time. That is no evidence"],
  ])("the ABX test scores a listener who gets %i right", async (right, outcome) => {
    const { page, complaints } = await open();
    const hear = async (name) => {
      await page.click(`[data-play=${name}]`);
      return page.getAttribute("#abx-player", "src");
    };
    for (let trial = 0; trial < 10; trial++) {
      expect(await page.isDisabled("[data-answer=A]")).toBe(true);
      const [a, b, x] = [await hear("A"), await hear("B"), await hear("X")];
      expect([a === b, a.length === b.length]).toEqual([false, true]);
      await page.click(`[data-answer=${(x === a) === trial < right ? "A" : "B"}]`);
    }
    expect(await page.textContent("#abx-status")).toContain(outcome);
    expect(complaints).toEqual([]);
  });

  test("it fits a phone, in light and dark", async () => {
    const backgrounds = [];
    for (const colorScheme of ["light", "dark"]) {
      const { page } = await open({ colorScheme, viewport: { width: 360, height: 700 } });
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
      backgrounds.push(
        await page.evaluate(() => Number.parseInt(getComputedStyle(document.body).backgroundColor.slice(4), 10)),
      );
    }
    expect([backgrounds[0] > 200, backgrounds[1] < 50]).toEqual([true, true]);
  });

  test("each exported figure is valid SVG on its own", async () => {
    const names = readdirSync(join(made.out, "figures"));
    expect(names).toHaveLength(6);
    for (const name of names) {
      const { page } = await open({}, join(made.out, "figures", name));
      expect(
        await page.evaluate(() => [document.documentElement.constructor.name, document.querySelector("parsererror")]),
      ).toEqual(["SVGSVGElement", null]);
    }
  });
});
