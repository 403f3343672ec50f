// Checked by `npm run typecheck`, and never run.
import type { DataStream, Environment } from 'millrace';

declare const env: Environment;

const rows = env.readCsv('a.csv', { schema: { id: 'integer', at: 'date?' } });
export const typed: DataStream<{ id: number; at: Date | null }> = rows;
// @ts-expect-error An empty cell is null.
export const neverNull: DataStream<{ at: Date }> = rows;
export const ids: DataStream<number> = env.readCsv('a.csv', {
  schema: { id: 'integer' },
  parse: ({ id }) => id,
});
export const names: DataStream<string> = env.readCsv('a.csv', { parse: (row) => row.name });
export const stated: DataStream<number> = env.readCsv<number>('a.csv', { parse: () => 1 });
export const lengths: DataStream<number> = env.readLines('a', { parse: (line) => line.length });
export const lines: DataStream<string> = env.readLines('a');
// @ts-expect-error Without `parse`, a line is a string.
export const numbers: DataStream<number> = env.readLines('a');
