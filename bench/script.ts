import { InvalidArgumentError } from 'commander';

/** For a script's entry: once nobody reads the report (`| head`), there is no point in going on. */
export function exitWhenStdoutCloses(): void {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') process.exit();
    throw error;
  });
}

/** Rows are printed one by one as they are measured, so the columns have fixed widths. */
export function printRow(label: string, ...cells: string[]): void {
  console.log(`  ${label.padEnd(12)}${cells.map((cell) => cell.padStart(18)).join('')}`);
}

export function positiveInteger(text: string): number {
  const value = Number(text);
  if (Number.isSafeInteger(value) && value > 0) return value;
  throw new InvalidArgumentError('It must be a whole number above 0.');
}

/** A filter is one or more whole parts of an id: `shapes`, `keyBy/event`, `number`. */
export function selectByParts(ids: string[], filters: string[]): string[] {
  const matches = (id: string, filter: string) => `/${id}/`.includes(`/${filter}/`);
  const unknown = filters.find((filter) => !ids.some((id) => matches(id, filter)));
  if (unknown !== undefined)
    throw new Error(`No case matches "${unknown}". --list shows them all.`);
  return ids.filter((id) => !filters.length || filters.some((filter) => matches(id, filter)));
}
