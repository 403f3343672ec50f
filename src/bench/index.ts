export { type Exchange, type Subtasks, tallyOf, timeExchange } from './exchange-job.js';
export { reportHtml } from './html.js';
export { describeMachine } from './machine.js';
export { type StrategyName, strategyNames } from './routes.js';
export {
  benchStrategies,
  type ExchangeResult,
  type PartitionerResult,
  type StrategyBenchOptions,
  type StrategyReport,
} from './strategies.js';
export type { BenchReport } from './tables.js';
export { reportText } from './text.js';
export {
  benchJob,
  type JobBenchOptions,
  type JobReport,
  type ParallelismResult,
} from './user-job.js';
