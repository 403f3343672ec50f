// Checked by `npm run typecheck`, and never run.
import type { DataStream } from 'millrace';

declare const clicks: DataStream<{ time: number; page: string }>;
declare const numbers: DataStream<number>;

export const anything: DataStream<unknown>[] = [clicks, numbers, clicks.keyBy(({ page }) => page)];
export const timed: DataStream<{ time: number }> = clicks;
// @ts-expect-error A stream cannot be narrowed.
export const narrowed: typeof clicks = timed;
// @ts-expect-error A reducer must take the stream's records.
numbers.keyBy((n) => n).reduce((a: string, b: string) => a + b);
