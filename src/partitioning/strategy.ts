import type { KeySampler } from './key-sample.js';

/** Picks a channel for each record of one upstream subtask. Allocates nothing. */
export interface Partitioner {
  selectChannel(record: unknown): number;
}

/** For a strategy that sends batches to the receivers that are free. */
export interface ChannelLoad {
  /** The one whose batch is being filled. */
  readonly channel: number;
}

export interface PartitionerSetup {
  readonly channelCount: number;
  readonly maxParallelism: number;
  /** Differs between the subtasks and edges of a run. */
  readonly seed: number;
  /** Makes a function faster, where the edge remembers the channels of recent strings. */
  readonly remembering?: (route: (key: string) => number) => (key: string) => number;
  readonly load?: ChannelLoad;
  readonly sampler?: KeySampler;
}

/** The downstream subtasks that upstream subtask `index` has channels to, in channel order. */
export type Wiring = (index: number, upstreamCount: number, downstreamCount: number) => number[];

/** How records cross one edge. */
export interface Strategy {
  /** As Flink's plans spell it. */
  readonly name: string;
  readonly wiring: Wiring;
  /** Every record goes down every channel, so the channels can share one ring. */
  readonly broadcasts?: boolean;
  /** Its partitioner needs a `ChannelLoad`. */
  readonly followsLoad?: boolean;
  /** A function of the user's picks the channel, from the record alone. */
  readonly routesByRecord?: boolean;
  /** Its partitioner feeds a `KeySampler`. */
  readonly samplesKeys?: boolean;
  /** What it is called, if the order of records means nothing after it. */
  readonly scatters?: string;
  /** The operators after it default to one subtask. */
  readonly gathers?: boolean;
  createPartitioner(setup: PartitionerSetup): Partitioner;
}
