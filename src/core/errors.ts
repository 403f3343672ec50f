import { inspect } from 'node:util';

/** The job's graph cannot work. Thrown before any thread starts. */
export class PlanError extends Error {
  override readonly name = 'PlanError';
}

/** Where in a job a failure happened, as far as is known. */
export interface FailureSite {
  readonly operator?: string;
  readonly subtask?: number;
  /** The input file at fault. */
  readonly file?: string;
  readonly line?: number;
}

/** A job failed while running. `cause` is the first error, with its name, code and stack. */
export class JobError extends Error {
  override readonly name = 'JobError';
  readonly operator: string | undefined;
  readonly subtask: number | undefined;
  readonly file: string | undefined;
  readonly line: number | undefined;

  constructor(cause: unknown, site: FailureSite = {}) {
    const subtask = site.subtask === undefined ? '' : ` (subtask ${site.subtask})`;
    const who = site.operator === undefined ? 'The job' : `${site.operator}${subtask}`;
    super(`${who} failed: ${messageOf(cause)}`, { cause });
    this.operator = site.operator;
    this.subtask = site.subtask;
    this.file = site.file;
    this.line = site.line;
  }
}

/** A fault in an input file. Its `file` and `line` become those of the `JobError`. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly file: string;
  readonly line: number | undefined;

  constructor(problem: string, file: string, line?: number, options?: ErrorOptions) {
    super(`${file}${line === undefined ? '' : `:${line}`}: ${problem}`, options);
    this.file = file;
    this.line = line;
  }
}

export function messageOf(thrown: unknown): string {
  if (typeof thrown === 'string') return thrown;
  const message = (thrown as Partial<Error> | null | undefined)?.message;
  return typeof message === 'string' ? message : show(thrown);
}

/** A short, one-line form of any value, for error messages. */
export function show(value: unknown): string {
  return inspect(value, {
    depth: 1,
    maxArrayLength: 5,
    maxStringLength: 60,
    breakLength: Infinity,
  });
}
