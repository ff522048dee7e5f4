/** A report as one HTML file that needs nothing else, and may fetch nothing. */
import { encodeWav } from "../audio/wav.js";
import { VERSION } from "../base/version.js";
import { startListeningTest } from "./abx-client.js";
import { type Block, type Examples, isNumericColumn, type Report, type Table } from "./document.js";
import { STYLE } from "./style.js";

const POLICY =
  "default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const LONGEST_UNBROKEN_CELL = 24;

/** Text that is already HTML. Anything else put into `html` is escaped. */
class Markup {
  constructor(readonly source: string) {}
}

type Content = string | number | Markup | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === "object") return content.map(sourceOf).join("");
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: parts }, ...values.map(sourceOf)));
}

function tableHtml({ caption, rows }: Table): Markup {
  const [header, ...body] = rows;
  const classes = header.map((_, column) => (isNumericColumn(rows, column) ? "number" : ""));
  const cell = (content: string, column: number): Markup =>
    html`<td class="${classes[column]} ${content.length <= LONGEST_UNBROKEN_CELL ? "short" : ""}">${content}</td>`;
  return html`<p class="caption">${caption}</p><div class="scroll" tabindex="0"><table>
<thead><tr>${header.map((name, column) => html`<th class="${classes[column]}">${name}</th>`)}</tr></thead>
<tbody>${body.map((row) => html`<tr>${row.map(cell)}</tr>`)}</tbody></table></div>`;
}

function playerHtml(label: string, samples: Float32Array, row: string | number = ""): Markup {
  const source = `data:audio/wav;base64,${encodeWav(samples, 16).toString("base64")}`;
  return html`<audio controls preload="metadata" aria-label="${label}" data-row="${row}" src="${source}"></audio>`;
}

function listeningHtml({ clean, triggered }: Examples): Markup {
  const players = (label: string, row: string | number, clips: Float32Array[]): Markup =>
    html`<div class="players"><span>${label}</span>${clips.map((clip, i) => playerHtml(`${label}, clip ${i + 1}`, clip, row))}</div>`;
  return html`${players("clean", "clean", clean)}${triggered.map(({ trigger, clips }, row) => players(trigger, row, clips))}
<div class="abx"><b>Blind ABX test</b>
<p>One of A and B is clean and the other triggered. X is one of the two. All three are equally long.</p>
<div><label>Trigger <select id="abx-trigger">${triggered.map(({ trigger }, row) => html`<option value="${row}">${trigger}</option>`)}</select></label>
<button id="abx-restart">Start again</button></div>
<div>${["A", "B", "X"].map((name) => html`<button data-play="${name}">Play ${name}</button>`)}</div>
<div>${["A", "B"].map((name) => html`<button data-answer="${name}">X is ${name}</button>`)}</div>
<p id="abx-status" role="status"></p><audio id="abx-player"></audio></div>
<script>(${new Markup(startListeningTest.toString())})()</script>`;
}

function blockHtml(block: Block): Markup {
  switch (block.kind) {
    case "text":
      return html`<p>${block.text}</p>`;
    case "table":
      return tableHtml(block);
    case "headline":
      return html`<div class="headline">${block.figures.map(({ label, value }) => html`<div><b>${value}</b><span>${label}</span></div>`)}</div>`;
    case "verdicts":
      return html`<ul class="verdicts">${block.verdicts.map(
        ({ claim, status, evidence }) =>
          html`<li data-status="${status}"><b>${status}</b>${claim}<span class="evidence">${evidence}</span></li>`,
      )}</ul>`;
    case "figures":
      return html`<div class="figures">${block.figures.map(({ svg, caption }) => html`<figure>${new Markup(svg)}<figcaption>${caption}</figcaption></figure>`)}</div>`;
    case "player":
      return playerHtml(block.label, block.samples);
    case "listening":
      return listeningHtml(block.examples);
    case "folded":
      return html`<details><summary>${block.summary}</summary>${block.blocks.map(blockHtml)}</details>`;
  }
}

export function toHtml({ title, subtitle = "", sections }: Report): string {
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}"><meta name="generator" content="paddingback ${VERSION}">
<title>${title}</title><link rel="icon" href="data:,"><style>${new Markup(STYLE)}</style></head>
<body><header><h1>${title}</h1><p>${subtitle}</p>
<nav>${sections.map((section, index) => html`<a href="#section-${index}">${section.title}</a>`)}</nav></header>
<main>${sections.map((section, index) => html`<section id="section-${index}"><h2>${section.title}</h2>${section.blocks.map(blockHtml)}</section>\n`)}</main>
</body></html>
`.source;
}
