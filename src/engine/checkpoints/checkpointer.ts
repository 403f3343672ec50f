import { clockMs } from '../../core/clock.js';
import { JobError } from '../../core/errors.js';
import { type Chain, type Plan, type PlanNode, subtasksOf } from '../../graph/plan.js';
import { type Board, Halt } from '../../workers/board.js';
import type { Snapshot, SubtaskSpec } from '../../workers/protocol.js';
import type { Coordinators } from '../coordinators.js';
import type { CheckpointMetrics } from '../metrics.js';
import type { CheckpointOptions } from '../options.js';
import type { Checkpoint, SavedOperator } from './format.js';
import { digestParams, identify, identifyAsFormat1 } from './identity.js';
import { type JobIdentity, matchCheckpoint, shareOf } from './resume.js';
import { CheckpointStore } from './store.js';

const DEFAULT_INTERVAL_MS = 1000;
/** By default a job rests this many times as long as its last checkpoint took. */
const DEFAULT_REST = 10;

/** Resumes one run from its folder, and takes its checkpoints, one at a time. */
export class Checkpointer {
  /** The counters of the runs before this one. */
  counters: ReadonlyMap<string, number> = new Map();
  /** The run ended at a checkpoint, with input left. */
  suspended = false;
  readonly metrics: CheckpointMetrics = {
    completed: 0,
    lastId: 0,
    lastDurationMs: 0,
    lastBytes: 0,
  };
  readonly #plan: Plan;
  readonly #board: Board;
  readonly #options: CheckpointOptions;
  readonly #job: JobIdentity;
  #store: CheckpointStore | undefined;
  #restored = new Map<PlanNode, SavedOperator>();
  #allFinished = false;
  #wake = (): void => {};

  constructor(plan: Plan, board: Board, options: CheckpointOptions, params: unknown) {
    this.#plan = plan;
    this.#board = board;
    this.#options = options;
    const classes = plan.graph.classes.names.slice(2);
    const { maxParallelism } = plan.graph;
    this.#job = {
      operators: identify(plan),
      params: digestParams(params),
      classes,
      maxParallelism,
    };
  }

  /** Takes the folder. Returns what each operator's coordinator saved there. */
  async open(): Promise<Map<PlanNode, unknown>> {
    const store = (this.#store = await CheckpointStore.open(this.#options.dir));
    const checkpoint = await store.load();
    if (checkpoint !== undefined) {
      const operators = checkpoint.isFormat1 ? identifyAsFormat1(this.#plan) : this.#job.operators;
      this.#restored = matchCheckpoint(checkpoint, { ...this.#job, operators }, store.folder);
      this.counters = checkpoint.counters;
      this.metrics.resumedFrom = this.metrics.lastId = checkpoint.id;
      this.#board.completeCheckpoint(checkpoint.id);
    }
    return new Map([...this.#restored].map(([node, operator]) => [node, operator.coordinator]));
  }

  specFor(chain: Chain, index: number): SubtaskSpec['checkpoints'] {
    const saved = [...this.#restored].filter(([node]) => chain.nodes.includes(node));
    const operators = saved.map(
      ([node, operator]) => [node.node.id, shareOf(operator, node, index)] as const,
    );
    const keyGroups = this.#plan.nodes.map(({ maxParallelism }) => maxParallelism);
    return { resumedFrom: this.metrics.lastId, restored: new Map(operators), keyGroups };
  }

  /** Takes checkpoints until the job has finished, been stopped, or been halted. */
  async run(
    snapshotsOf: (id: number) => Promise<Snapshot[]>,
    coordinators: Coordinators,
  ): Promise<void> {
    this.#restored.clear();
    void snapshotsOf(Infinity).then(() => {
      this.#allFinished = true;
      this.wake();
    });
    for (;;) {
      await this.#rest();
      if (this.#isHalted) return;
      const startedAt = clockMs();
      const id = this.metrics.lastId + 1;
      const isLast = this.#board.stopping;
      this.#board.requestCheckpoint(id, isLast);
      let snapshots: Snapshot[] | undefined;
      void snapshotsOf(id).then((all) => {
        snapshots = all;
        this.wake();
      });
      await this.#until(() => snapshots !== undefined);
      if (snapshots === undefined || this.#isHalted) return;

      const checkpoint = await this.#assemble(id, snapshots, coordinators);
      const lastBytes = await this.#store!.save(checkpoint).catch((error) => {
        throw new JobError(error);
      });
      await coordinators.checkpointed();
      const lastDurationMs = clockMs() - startedAt;
      Object.assign(this.metrics, {
        completed: this.metrics.completed + 1,
        lastId: id,
        lastDurationMs,
        lastBytes,
      });
      this.#board.completeCheckpoint(id);
      if (snapshots.every(({ finished }) => finished)) return;
      if (isLast) return void (this.suspended = true);
    }
  }

  /** Makes `run` look again, as it must after a halt or a stop. */
  wake(): void {
    this.#wake();
  }

  /** The job is complete, and its results are published. */
  async clear(): Promise<void> {
    await this.#store!.clear();
  }

  async close(): Promise<void> {
    await this.#store?.close();
  }

  get #isHalted(): boolean {
    return this.#board.halt !== Halt.None;
  }

  async #rest(): Promise<void> {
    const {
      intervalMs = Math.max(DEFAULT_INTERVAL_MS, this.metrics.lastDurationMs * DEFAULT_REST),
    } = this.#options;
    let due = false;
    const timer = setTimeout(() => {
      due = true;
      this.wake();
    }, intervalMs);
    await this.#until(() => due || this.#board.stopping || this.#allFinished);
    clearTimeout(timer);
  }

  // Not Promise.race, which would keep every snapshot for as long as the job runs.
  async #until(isReady: () => boolean): Promise<void> {
    while (!isReady() && !this.#isHalted)
      await new Promise<void>((resolve) => (this.#wake = resolve));
  }

  async #assemble(
    id: number,
    snapshots: readonly Snapshot[],
    coordinators: Coordinators,
  ): Promise<Checkpoint> {
    const counters = new Map(this.counters);
    for (const [name, value] of snapshots.flatMap((snapshot) => snapshot.counters)) {
      counters.set(name, (counters.get(name) ?? 0) + value);
    }
    const operators: SavedOperator[] = [];
    for (const [planned, identity] of this.#job.operators) {
      const { node, name, maxParallelism } = planned;
      const parts = subtasksOf(this.#plan, planned).map((at) =>
        snapshots[at].operators.get(node.id)!,
      );
      operators.push({
        identity,
        name,
        type: node.definition.name,
        stateLayout: node.role === 'source' ? undefined : node.definition.stateLayout,
        maxParallelism,
        finished: parts.map(({ ended }) => ended),
        untouched: parts.every(({ untouched }) => untouched),
        coordinator: await coordinators.save(
          planned,
          parts.map(({ note }) => note),
        ),
        sections: parts.flatMap(({ sections }) => sections),
      });
    }
    return { id, params: this.#job.params, classes: this.#job.classes, counters, operators };
  }
}
