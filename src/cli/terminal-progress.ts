import { styleText } from 'node:util';
import type { JobRun } from '../engine/job-run.js';
import type { JobProgress } from '../engine/progress.js';
import { type Paint, progressLine, summaryLines } from '../views/progress-text.js';

export interface TerminalProgress {
  readonly onProgress: (progress: JobProgress) => void;
  /** Call it as soon as the run has started. */
  watch(run: JobRun): void;
}

/** A status line and a summary on stderr, if a person is looking at that. */
export function terminalProgress(): TerminalProgress | undefined {
  const { stderr, env } = process;
  if (!stderr.isTTY) return undefined;
  const colours = !env.NO_COLOR && stderr.hasColors();
  const paint: Paint = (style, text) =>
    colours ? styleText(style, text, { validateStream: false }) : text;
  let watched: JobRun | undefined;
  return {
    onProgress(progress) {
      if (env.TERM !== 'dumb')
        watched?.showStatus(progressLine(progress, stderr.columns || 80, paint));
    },
    watch(run) {
      watched = run;
      run.result.then(
        (result) => {
          run.showStatus('');
          stderr.write(`${summaryLines(result, paint).join('\n')}\n`);
        },
        () => run.showStatus(''),
      );
    },
  };
}
