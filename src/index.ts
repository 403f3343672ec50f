// Loading KeyedStream is what gives DataStream its keyBy.
import './api/keyed-stream.js';

export type { ConnectedFunction, ConnectedStreams } from './api/connected-streams.js';
export type { DataStream, OperatorFunction } from './api/data-stream.js';
export type { Environment } from './api/environment.js';
export { isMain } from './api/is-main.js';
export { defineJob, type Job } from './api/job.js';
export type { KeyedStream } from './api/keyed-stream.js';
export type { DataSink } from './api/operator-settings.js';
export type { WindowContext, WindowedStream, WindowResult } from './api/windowed-stream.js';
export type { JobInput } from './connectors/caller-input.js';
export type { CommitHooks } from './connectors/function-sink.js';
export type { CsvRow, ReadCsvOptions } from './connectors/reading/csv-format.js';
export type { CsvRowOf, CsvSchema } from './connectors/reading/csv-schema.js';
export type { BadRecord, ParseOption, ReadOptions } from './connectors/reading/format.js';
export type { ReadJsonArrayOptions } from './connectors/reading/json-array.js';
export type { ReadJsonOptions } from './connectors/reading/json-values.js';
export type { WriteCsvOptions } from './connectors/writing/csv-format.js';
export type { WriteOptions } from './connectors/writing/format.js';
export type { WriteJsonLinesOptions } from './connectors/writing/line-formats.js';
export { JobError, PlanError } from './core/errors.js';
export type { Key } from './core/key.js';
export { type OutputTag, outputTag } from './core/output-tag.js';
export type { Finding } from './engine/diagnosis/finding.js';
export type { JobProgress } from './engine/progress.js';
export type { JobHandle } from './engine/job-run.js';
export type {
  CheckpointMetrics,
  EdgeMetrics,
  JobMetrics,
  JobResult,
  SubtaskMetrics,
} from './engine/metrics.js';
export type { CheckpointOptions, RunOptions } from './engine/options.js';
export type { JobStream } from './engine/record-stream.js';
export type { ExecutionPlan, ExecutionPlanNode } from './graph/describe.js';
export type {
  Topology,
  TopologyChain,
  TopologyEdge,
  TopologyEnd,
  TopologyOperator,
} from './graph/topology.js';
export type {
  ConnectedContext,
  Context,
  Counter,
  KeyedContext,
  KeyedProcessContext,
  ProcessContext,
  TimerContext,
} from './operators/context.js';
export type { AsyncContext } from './operators/async-attempt.js';
export type { Interval } from './operators/joins/interval-join.js';
export type { MapAsyncOptions } from './operators/map-async.js';
export type { TimestampOptions } from './operators/time/assign-timestamps.js';
export type { Late } from './operators/time/late.js';
export type { ListState, MapState, StateOptions, Timers, ValueState } from './state/types.js';
export type { Aggregate } from './operators/windows/aggregators.js';
export { session, sliding, tumbling, untilEnd, type Window } from './operators/windows/window.js';
export type { WindowOptions } from './operators/windows/windowing.js';
export { subtaskForKey } from './partitioning/key-groups.js';
