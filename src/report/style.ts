export const STYLE = `
:root { color-scheme: light dark; --page: #fbfaf8; --card: #fff; --ink: #1d2024; --soft: #5b626b; --rule: #dddad3;
  --accent: #0868a0; --holds: #0b7a57; --partly: #946200; --fails: #b83c0c; }
@media (prefers-color-scheme: dark) {
  :root { --page: #15171a; --card: #1e2125; --ink: #e8e6e1; --soft: #a3a9b1; --rule: #363b42;
    --accent: #6cbcf0; --holds: #4fd1a5; --partly: #f0b941; --fails: #ff9166; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 62rem; padding: 2rem 1rem 4rem; background: var(--page); color: var(--ink);
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { margin: 0; font-size: clamp(1.5rem, 5vw, 2.1rem); line-height: 1.2; }
h2 { margin: 2.5rem 0 .75rem; padding-top: 1rem; border-top: 1px solid var(--rule); font-size: 1.3rem; }
p { max-width: 46rem; }
a { color: var(--accent); }
nav { display: flex; flex-wrap: wrap; gap: .25rem 1.1rem; font-size: .9rem; }
header p, figcaption, .caption, .evidence, .headline span { color: var(--soft); }
figcaption, .caption, .evidence { font-size: .875rem; }
.caption { margin: 1.25rem 0 .4rem; }
.headline { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); gap: .75rem; }
.headline div, .verdicts li, figure, .abx { padding: .75rem 1rem; border: 1px solid var(--rule); border-radius: .5rem; background: var(--card); }
.headline b { display: block; font-size: 1.9rem; line-height: 1.2; }
.verdicts, .figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 24rem), 1fr)); gap: .75rem; margin: 1rem 0; padding: 0; }
.verdicts li { list-style: none; border-left: 4px solid var(--status, var(--soft)); }
.verdicts b { display: block; color: var(--status, var(--soft)); font-size: .75rem; letter-spacing: .05em; text-transform: uppercase; }
.evidence { display: block; }
[data-status=holds] { --status: var(--holds); } [data-status=partly] { --status: var(--partly); } [data-status=fails] { --status: var(--fails); }
figure { margin: 0; padding: .5rem; }
figure svg { width: 100%; }
figcaption { padding: 0 .5rem; }
/* A shadow marks the side on which a wide table goes on. */
.scroll { overflow-x: auto; background: linear-gradient(to left, var(--page) 50%, transparent) right / 2.5rem 100% no-repeat local,
  linear-gradient(to left, var(--rule), transparent) right / 1.25rem 100% no-repeat scroll; }
table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums; }
th, td { padding: .35rem .5rem; border-bottom: 1px solid var(--rule); text-align: left; }
th { border-bottom-color: var(--ink); vertical-align: bottom; }
td.number, th.number { text-align: right; }
td.short { white-space: nowrap; }
@media (max-width: 40rem) { table { font-size: .75rem; } th, td { padding: .3rem; } td.short:not(.number) { white-space: normal; } }
details { margin: .75rem 0; }
summary { cursor: pointer; color: var(--accent); }
.players { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem; margin: .5rem 0; }
.players span { width: 8rem; }
audio { width: 16rem; max-width: 100%; height: 2.25rem; }
.abx div { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem; margin: .5rem 0; }
button, select { min-height: 2.75rem; padding: 0 1rem; border: 1px solid var(--rule); border-radius: .4rem; background: var(--page); color: inherit; font: inherit; cursor: pointer; }
button:disabled { opacity: .45; cursor: default; }
`;
