import { xml } from '../views/xml.js';
import { type BenchReport, type Section, sectionsOf, type Table } from './tables.js';

const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2330; --soft: #5d6879; --line: #e2e6ec; --bar: #2b7bba }
@media (prefers-color-scheme: dark) {
  :root { --page: #11151c; --card: #1a202a; --ink: #e6eaf0; --soft: #9aa6b8; --line: #2c3543; --bar: #58a6e8 }
}
body { max-width: 58rem; margin: 0 auto; padding: 2rem 1rem; background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif }
h1 { margin: 0; font-size: 1.6rem }
h2 { margin: 2rem 0 0.3rem; font-size: 1.15rem }
h3 { margin: 0 0 0.4rem; font-size: 1rem; overflow-wrap: anywhere }
p { margin: 0; color: var(--soft) }
article { margin-top: 1rem; padding: 1rem 1.2rem; overflow-x: auto; background: var(--card); border: 1px solid var(--line); border-radius: 10px }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.25rem 0.6rem; text-align: right; white-space: nowrap; font-weight: normal }
thead th { color: var(--soft); font-size: 0.85rem; border-bottom: 1px solid var(--line) }
th:first-child { padding-left: 0; text-align: left }
.chart { width: 45%; min-width: 6rem }
.chart div { height: 0.95rem; min-width: 2px; background: var(--bar); border-radius: 0 4px 4px 0; print-color-adjust: exact }
`;

const tag = (name: string, text: string): string => `<${name}>${xml(text)}</${name}>`;

function tableHtml({ title, columns, rows }: Table, longest: number): string {
  const head = columns.map((name) => tag('th', name));
  if (longest > 0) head.splice(1, 0, '<th></th>');
  const body = rows.map(({ cells: [label, ...figures], bar }) => {
    const chart =
      bar === undefined
        ? ''
        : `<td class="chart"><div style="width:${((bar / longest) * 100).toFixed(1)}%"></div></td>`;
    return `<tr>${tag('th', label)}${chart}${figures.map((text) => tag('td', text)).join('')}</tr>`;
  });
  return `<article>${tag('h3', title)}<table><thead><tr>${head.join('')}</tr></thead><tbody>\n${body.join('\n')}\n</tbody></table></article>`;
}

function sectionHtml({ title, tables, notes }: Section): string {
  // One scale for the section, so that its tables can be compared.
  const longest = Math.max(...tables.flatMap(({ rows }) => rows.map(({ bar = 0 }) => bar)));
  return [
    tag('h2', title),
    ...notes.map((note) => tag('p', note)),
    ...tables.map((table) => tableHtml(table, longest)),
  ].join('\n');
}

/** A report as one page with bar charts, which has no scripts and loads nothing. */
export function reportHtml(report: BenchReport): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Millrace benchmark</title>
<style>${STYLE}</style>
<h1>Millrace benchmark</h1>
${tag('p', report.machine)}
${sectionsOf(report).map(sectionHtml).join('\n')}
</html>
`;
}
