import { plainText } from '../views/terminal-text.js';
import { type BenchReport, sectionsOf, type Table } from './tables.js';

function tableLines({ title, columns, rows }: Table): string[] {
  const grid = [columns, ...rows.map(({ cells }) => cells)];
  const widths = columns.map((_, at) => Math.max(...grid.map((cells) => cells[at].length)));
  const pad = (cell: string, at: number): string =>
    at === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[at] + 3);
  return [title, ...grid.map((cells) => `  ${cells.map(pad).join('')}`)];
}

/** A report as tables for a terminal. */
export function reportText(report: BenchReport): string {
  const lines = [report.machine];
  for (const { title, tables, notes } of sectionsOf(report)) {
    for (const table of tables) {
      lines.push('', ...tableLines({ ...table, title: `${title}: ${table.title}` }));
    }
    if (notes.length > 0) lines.push('', ...notes);
  }
  return `${lines.map(plainText).join('\n')}\n`;
}
