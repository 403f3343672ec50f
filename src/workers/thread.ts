import type { AsyncLocalStorage } from 'node:async_hooks';
import { StandardStream } from '../connectors/standard-streams.js';
import { restartNumbering } from '../core/specialise.js';
import type { Plan } from '../graph/plan.js';
import { Board, Halt } from './board.js';
import { explainExcess, type HeapWatch } from './heap-watch.js';
import type { Report, Snapshot, ThreadSpec } from './protocol.js';
import { Scheduler } from './scheduler.js';
import { Subtask, type ThreadParts } from './subtask.js';

/** What only a worker has. The calling thread's heap and stray errors are the program's own. */
export interface WorkerParts {
  readonly heap: HeapWatch;
  readonly current: AsyncLocalStorage<Subtask>;
}

/** The subtasks of one run that share a thread. */
export class Thread implements ThreadParts {
  readonly board: Board;
  readonly scheduler: Scheduler;
  readonly stdout: StandardStream;
  readonly seed: number;
  readonly report: Report;
  readonly subtasks: Subtask[] = [];
  readonly #worker: WorkerParts | undefined;

  /** Each subtask gets a plan of its own from `planFor`, so that none shares the build's variables. */
  constructor(
    spec: ThreadSpec,
    planFor: (id: number) => Plan,
    report: Report,
    worker?: WorkerParts,
  ) {
    const board = (this.board = new Board(spec.board));
    this.scheduler = new Scheduler(board.bell(spec.subtasks[0].id), worker !== undefined);
    this.stdout = new StandardStream(1, spec.streams, () => board.requestHalt(Halt.OutputClosed));
    this.seed = spec.seed;
    this.report = report;
    this.#worker = worker;
    for (const own of spec.subtasks) {
      restartNumbering();
      this.subtasks.push(new Subtask(planFor(own.id), own, this));
    }
  }

  run(): Promise<void> {
    return this.scheduler.run(this.subtasks);
  }

  snapshots(id: number): Promise<Snapshot[]> {
    return Promise.all(this.subtasks.map(({ checkpoints }) => checkpoints!.snapshot(id)));
  }

  trace<T>(subtask: Subtask, turn: () => T): T {
    // Tracing slows every promise of the thread, and a lone subtask needs none.
    const current = this.subtasks.length > 1 ? this.#worker?.current : undefined;
    return current ? current.run(subtask, turn) : turn();
  }

  /** For an error that no call of the job's was there to catch. */
  failStray(error: unknown): void {
    (this.#worker!.current.getStore() ?? this.subtasks[0]).fail(error);
  }

  checkHeap(): void {
    const excess = this.board.halt === Halt.None ? this.#worker?.heap.check() : undefined;
    if (excess === undefined) return;
    const hostsOf = ({ task }: Subtask) => task.chain.operators.map(({ host }) => host);
    const { error, operator, host } = explainExcess(excess, this.subtasks.flatMap(hostsOf));
    this.subtasks.find((subtask) => hostsOf(subtask).includes(host))!.fail(error, operator);
  }
}
