// Puts results into the marked regions of docs/performance.md, one region per group.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import type { Group } from './case.js';
import { groups } from './cases/index.js';
import { ratioChart } from './chart.js';
import { describeMean, describePeers, figure, ratio, type Result } from './results.js';

const DOCS = fileURLToPath(new URL('../../docs/', import.meta.url));
const PAGE = `${DOCS}performance.md`;

const row = (...cells: string[]): string => `| ${cells.join(' | ')} |`;

function conditions({ machine, scale }: Result): string {
  return scale === 1 ? `${machine}.` : `${machine}; ${scale} times the default size.`;
}

function table(group: Group, results: Result[]): string {
  const rows = results.map((result) =>
    row(
      `\`${result.name}\``,
      `${figure(result.samples.millrace)} ${result.unit}`,
      describePeers(result).join('; '),
    ),
  );
  const head = [row('Case', 'Millrace', 'Peers (ratio)'), row('-', '-:', '-')];
  const parts = [
    conditions(results[0]),
    [...head, ...rows].join('\n'),
    describeMean(group, results),
  ];
  return parts.filter(Boolean).join('\n\n');
}

/** Writes the group's chart, if it has one, and gives the Markdown that shows it. */
function writeChart({ name, chart }: Group, results: Result[]): string[] {
  if (!chart) return [];
  const bars = results
    .filter((result) => chart in result.samples)
    .map((result) => ({ label: result.name, value: ratio(result, chart) }));
  if (bars.length === 0) return [];
  const title = `Millrace's rate as a multiple of the ${chart} side's`;
  mkdirSync(`${DOCS}charts`, { recursive: true });
  writeFileSync(`${DOCS}charts/${name}.svg`, ratioChart(title, bars));
  return [`![${title}](charts/${name}.svg)`];
}

/** A table for each machine and scale. Of two results for one case, the later counts. */
function region(group: Group, results: Result[]): string {
  const sets = [...new Set(results.map(conditions))].map((label) =>
    group.cases.flatMap(
      ({ name }) => results.findLast((r) => r.name === name && conditions(r) === label) ?? [],
    ),
  );
  const filled = sets.filter((set) => set.length > 0);
  return [...writeChart(group, sets[0]), ...filled.map((set) => table(group, set))].join('\n\n');
}

export async function render(files: string[]): Promise<void> {
  const all = files.flatMap((file): Result[] => JSON.parse(readFileSync(file, 'utf8')));
  let page = readFileSync(PAGE, 'utf8');
  for (const group of groups) {
    const results = all.filter((result) => result.group === group.name);
    if (results.length === 0) continue;
    const [open, close] = [`<!-- bench:${group.name} -->`, `<!-- /bench:${group.name} -->`];
    const [start, end] = [page.indexOf(open), page.indexOf(close)];
    if (start < 0 || end < start) throw new Error(`Add ${open} and ${close} to ${PAGE}.`);
    page = [page.slice(0, start) + open, region(group, results), page.slice(end)].join('\n\n');
    console.log(`Rendered ${group.name}.`);
  }
  writeFileSync(PAGE, await format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE }));
}
