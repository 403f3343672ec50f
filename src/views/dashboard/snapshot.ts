// What the page is told. It travels as JSON, and is all that the browser's code shares with Node's.

export type JobState = 'running' | 'finished' | 'stopped' | 'cancelled' | 'failed';

export interface SubtaskFigures {
  recordsIn: number;
  recordsOut: number;
  busyMs: number;
  idleMs: number;
  blockedMs: number;
  queuedMs: number;
  /** JSON has no infinity, so the end of time is a word. */
  watermark?: number | 'end';
  stateEntries: number;
}

export interface ChainFigures {
  name: string;
  subtasks: SubtaskFigures[];
}

export interface EdgeFigures {
  from: string;
  to: string;
  strategy: string;
  /** By sender, then by receiver. `null` where the two have no channel. */
  records: (number | null)[][];
}

/** Running totals, so that samples can be dropped without losing records. */
export interface Sample {
  atMs: number;
  /** What the sources have read, then what each chain has taken in. */
  totals: number[];
}

export interface Finding {
  kind: string;
  message: string;
  advice: string;
}

export interface Snapshot {
  name: string;
  state: JobState;
  error?: string;
  durationMs: number;
  recordsRead: number;
  progress?: number;
  chains: ChainFigures[];
  edges: EdgeFigures[];
  history: Sample[];
  diagnosis: Finding[];
  counters: Record<string, number>;
  checkpoints?: {
    completed: number;
    lastId: number;
    lastDurationMs: number;
    lastBytes: number;
    resumedFrom?: number;
  };
}
