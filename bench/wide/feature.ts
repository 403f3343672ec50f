// What a feature is. The features themselves are in features/, a file per group.
import type { Environment, Job, RunOptions } from 'millrace';
import type { Format } from './readings.js';

/** Takes the digest of one result. */
export type Emit = (digest: number) => void;

export interface Params {
  name: string;
  records: number;
  /** An empty folder for what the run writes. */
  folder: string;
}

export interface Feature {
  /** The usual number of records, if not the default. */
  usual?: number;
  /** Its work is the same at every size, so it runs once and no loop compares with it. */
  fixedWork?: boolean;
  /** The file that it reads, which is made beforehand. */
  reads?: Format;
  /** The id of the case in bench/peers that does the like on Flink. */
  twin?: string;
  /** Gives a stream of digests, unless `drive`, `command` or `readBack` takes the results. */
  build(env: Environment, records: number, folder: string): unknown;
  /** The same work by hand, on one thread. With `readBack`, it writes the same file. */
  loop(records: number, emit: Emit, folder: string): unknown;
  options?(records: number, folder: string): RunOptions;
  /** Runs the job in place of `execute`. */
  drive?(job: Job<Params>, params: Params, emit: Emit): Promise<void>;
  /** Runs `millrace` with these arguments, with its standard output going to `folder`/out. */
  command?(job: string[], folder: string): string[];
  /** Digests what either side wrote, untimed. */
  readBack?(folder: string, emit: Emit): void;
}

export type Features = Record<string, Feature>;

export interface Usage {
  wallMs: number;
  /** Of all threads. */
  cpuMs: number;
  peakBytes: number;
}

/** One feature at one size. */
export interface Sample {
  records: number;
  millrace: Usage;
  loop: Omit<Usage, 'peakBytes'>;
}
