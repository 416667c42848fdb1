import { markup } from "./markup.ts";

export const styles = markup`
:root { --text: #1b1d24; --muted: #5d6270; --line: #e0e3e9; --soft: #f5f6f8; print-color-adjust: exact; }
.runs { --tone: #15804f; --wash: #eaf6ef; }
.needs-change, .needs-code { --tone: #9a5a00; --wash: #fdf3e1; --fill: #e3a136; }
.blocked, .invalid { --tone: #c22a36; --wash: #fdeeef; }
.unsupported { --tone: #8b3fa3; --wash: #f7eefa; }
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 40px 28px 64px; max-width: 1120px; color: var(--text); background: #fff;
  font: 14px/1.5 Inter, system-ui, "Segoe UI", sans-serif; overflow-wrap: anywhere; }
h1 { margin: 2px 0 8px; font-size: 28px; line-height: 1.2; }
h2 { margin: 44px 0 4px; font-size: 19px; break-after: avoid; }
h3 { margin: 18px 0 4px; font-size: 14px; }
p { margin: 0 0 14px; }
a { color: inherit; text-decoration-color: #b5b9c4; }
small, .note, th { color: var(--muted); }
small { display: block; font-size: 12.5px; }
code { font: 0.92em ui-monospace, Consolas, "DejaVu Sans Mono", monospace; }
.lead { font-size: 17px; max-width: 860px; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(220px, 1fr)); gap: 14px; margin: 22px 0 14px; }
.tiles div { padding: 14px 18px; border-radius: 9px; background: var(--wash); }
.tiles b { display: block; font-size: 34px; line-height: 1.15; color: var(--tone); }
.bar { display: flex; gap: 2px; height: 10px; min-width: 110px; border-radius: 5px; overflow: hidden; }
.bar i { background: var(--fill, var(--tone, var(--line))); }
.badge { flex: none; padding: 1px 9px; border-radius: 10px; font-size: 12px; font-weight: 600; white-space: nowrap;
  color: var(--tone); background: var(--wash); }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 8px 10px; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { font-size: 12px; font-weight: 600; white-space: nowrap; }
tr { break-inside: avoid; }
tr:target { background: #fff8d9; }
td .bar { margin-top: 6px; }
.count { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
details { border-bottom: 1px solid var(--line); break-inside: avoid; }
summary { padding: 9px 4px; cursor: pointer; }
summary:hover { background: var(--soft); }
summary .badge { float: right; margin-top: 1px; }
summary .note { margin-left: 8px; }
details > div { padding: 4px 20px 18px; }
ul { margin: 0; padding-left: 18px; }
figure { margin: 6px 0 0; overflow-x: auto; }
svg { font-size: 11.5px; overflow: visible; }
figure svg { margin-right: 24px; }
.step rect { fill: #fff; stroke: var(--tone); stroke-width: 1.3; }
.step.blocked rect { fill: var(--wash); }
.step .label, .box text { fill: var(--muted); }
.step .name { font-size: 12.5px; font-weight: 600; }
.step .state { fill: var(--tone); font-weight: 600; text-anchor: end; }
.step .fault { fill: var(--tone); font-weight: 600; }
.box rect { fill: var(--soft); stroke: #9aa0ad; stroke-dasharray: 4 3; }
.box text { text-anchor: middle; }
.link { fill: none; stroke: #8a90a0; stroke-width: 1.3; }
.tip { fill: #8a90a0; }
@media print { body { padding: 0; } svg { max-width: 100%; height: auto; } ::details-content { content-visibility: visible; } }
`;
