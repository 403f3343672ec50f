import type { JobResult } from '../engine/metrics.js';
import type { JobProgress } from '../engine/progress.js';
import { duration } from './duration.js';
import { plainText } from './terminal-text.js';

const BAR_CELLS = 24;
const ESCAPED = "writeCsv put ' before cells that a spreadsheet could run as formulas.";
const ESCAPED_ADVICE = 'To write them unchanged, give it { escapeFormulas: false }.';
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export type Paint = (style: 'bold' | 'cyan' | 'yellow' | 'dim', text: string) => string;

/** Never as wide as the terminal: a line that wraps cannot be erased. */
export function progressLine(state: JobProgress, columns: number, paint: Paint): string {
  const { progress, recordsRead, recordsPerSecond, remainingMs, durationMs } = state;
  const figures = [
    progress !== undefined && `${Math.floor(progress * 100)}%`,
    `${compact.format(recordsRead)} records`,
    `${compact.format(recordsPerSecond)}/s`,
    remainingMs ? `${duration(remainingMs)} left` : duration(durationMs),
  ];
  const text = figures
    .filter(Boolean)
    .join('  ')
    .slice(0, columns - 1);
  const cells = Math.min(BAR_CELLS, columns - text.length - 2);
  if (progress === undefined || cells < 4) return text;
  const filled = Math.floor(progress * cells);
  return `${paint('cyan', '█'.repeat(filled))}${paint('dim', '░'.repeat(cells - filled))} ${text}`;
}

export function summaryLines(result: JobResult, paint: Paint): string[] {
  const { name, stopped, durationMs, recordsRead, counters, diagnosis } = result;
  const rate = compact.format((recordsRead * 1000) / durationMs);
  const counted = Object.entries(counters).map(
    ([counter, value]) => `${counter} ${value.toLocaleString('en')}`,
  );
  return [
    `${paint('bold', plainText(name))} ${stopped ? 'stopped' : 'finished'} in ${duration(durationMs)}: ` +
      `${recordsRead.toLocaleString('en')} records read, ${rate}/s`,
    ...(counted.length > 0 ? [`  ${plainText(counted.join(', '))}`] : []),
    ...(counters.escapedFormulas > 0
      ? [`  ${paint('yellow', ESCAPED)}`, `    ${ESCAPED_ADVICE}`]
      : []),
    ...diagnosis.flatMap(({ message, advice }) => [
      `  ${paint('yellow', plainText(message))}`,
      `    ${plainText(advice)}`,
    ]),
  ];
}
