// What a case is. The cases themselves are in cases/, a file per group.
import type { Tally } from '#internal/bench/checked-run.js';

/** One run of one side. */
export interface Run {
  ms: number;
  /** The process's peak resident memory so far. */
  peakBytes?: number;
}

export const units = {
  'M records/s': { higherIsBetter: true, of: (run: Run, size: number) => size / run.ms / 1e3 },
  'MB/s': { higherIsBetter: true, of: (run: Run, size: number) => size / run.ms / 1e3 },
  ms: { higherIsBetter: false, of: (run: Run) => run.ms },
  MB: { higherIsBetter: false, of: (run: Run) => (run.peakBytes ?? NaN) / 1e6 },
};

/** Called in a fresh Node process. It checks its result and gives the milliseconds measured. */
type NodeSide<Input> = (input: Input) => number | Promise<number>;

/** A Java class in flink/ with its arguments, and what its sinks must get. */
type FlinkSide<Input> = { flink(input: Input): { args: (string | number)[]; expected: Tally } };

/** A program that is timed from launch to exit. `check` throws if its output is wrong. */
type LaunchSide = { launch: 'node' | 'flink'; args: string[]; check(stdout: string): void };

export type Side<Input> = NodeSide<Input> | FlinkSide<Input> | LaunchSide;

/** How many times better than another side Millrace must be, or a figure that it must stay under. */
export type Target = { against: string; atLeast: number } | { under: number };

export interface Case<Input = unknown> {
  name: string;
  unit: keyof typeof units;
  /** Records, or bytes, at `--scale 1`. */
  size: number;
  /** Timed runs per process, for a case too long for the default. */
  runs?: number;
  /** Called once, untimed. Every side gets the result, by way of JSON. */
  prepare(size: number): Input | Promise<Input>;
  sides: { millrace: Side<Input> } & Record<string, Side<Input>>;
  targets?: Target[];
}

export interface Group {
  name: string;
  cases: Case[];
  /** A target for the geometric mean of the cases' ratios. */
  mean?: { against: string; atLeast: number };
  /** The side that the group's chart compares with. */
  chart?: string;
}

/** Checks that the sides take what `prepare` gives, then lets the case join others in a list. */
export const defineCase = <Input>(definition: Case<Input>): Case => definition as Case;
