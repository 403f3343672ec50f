import { JobError } from '../core/errors.js';
import { type Plan, type PlanNode, subtasksOf } from '../graph/plan.js';
import type { Coordinator } from '../operators/operator.js';
import { type Board, Gauge, Halt } from '../workers/board.js';

/** Drives the parts of a job's operators that run on the calling thread. */
export class Coordinators {
  /** Results are being published, so it is too late to cancel. */
  committing = false;
  readonly #plan: Plan;
  readonly #board: Board;
  readonly #started = new Map<PlanNode, Coordinator>();
  /** Those that have started and not committed. */
  readonly #open = new Map<PlanNode, Coordinator>();

  constructor(plan: Plan, board: Board) {
    this.#plan = plan;
    this.#board = board;
  }

  /** Returns what each operator shares with its subtasks, by node id. `saved` is given if checkpoints are on. */
  async start(saved?: ReadonlyMap<PlanNode, unknown>): Promise<Map<number, unknown>> {
    const shared = new Map<number, unknown>();
    const claims = new Set<string>();
    const sourcesOf = new Map<PlanNode, Set<PlanNode>>();
    const isHalted = (): boolean => this.#board.halt !== Halt.None;
    for (const planned of this.#plan.nodes) {
      const { node, parallelism, ordered = false, repeatable = false } = planned;
      const sources = new Set(planned.inputs.flatMap(({ from }) => [...sourcesOf.get(from)!]));
      sourcesOf.set(planned, node.role === 'source' ? new Set([planned]) : sources);
      const setup = {
        parallelism,
        ordered,
        repeatable,
        claims,
        sources: [...sources].map((source) => shared.get(source.node.id)),
        isHalted,
        checkpointing: saved !== undefined,
        restored: saved?.get(planned),
      };
      const coordinator = await node.definition.coordinate?.(setup);
      if (!coordinator) continue;
      this.#started.set(planned, coordinator);
      this.#open.set(planned, coordinator);
      shared.set(node.id, coordinator.shared);
    }
    return shared;
  }

  /** What the sources have read. The job is as far as the slowest. */
  reading(): { recordsRead: number; progress: number | undefined } {
    let recordsRead = 0;
    let least = 1;
    for (const source of this.#plan.nodes.filter(({ node }) => node.role === 'source')) {
      const gauges = subtasksOf(this.#plan, source).map((id) => this.#board.gauges(id));
      const records = gauges.reduce((sum, gauge) => sum + gauge[Gauge.RecordsIn], 0);
      recordsRead += records;
      least = Math.min(least, this.#started.get(source)?.progress?.(records) ?? NaN);
    }
    return { recordsRead, progress: Number.isNaN(least) ? undefined : least };
  }

  save(node: PlanNode, notes: readonly unknown[]): Promise<unknown> {
    return blaming(node, (async () => this.#open.get(node)?.save?.(notes))());
  }

  async checkpointed(): Promise<void> {
    for (const [node, coordinator] of this.#open) await blaming(node, coordinator.checkpointed?.());
  }

  /** Publishes results, unless the job was halted. No operator commits until all have prepared. */
  async commit(): Promise<void> {
    const cutShort = this.#cutShort();
    for (const [node, coordinator] of this.#open) {
      if (this.#board.halt !== Halt.None) return;
      await blaming(node, coordinator.prepare?.({ cutShort: cutShort.has(node) }));
    }
    if (this.#board.halt !== Halt.None) return;
    this.committing = true;
    for (const [node, coordinator] of this.#open) {
      await blaming(node, coordinator.commit?.());
      this.#open.delete(node);
    }
  }

  /** Undoes whatever has not committed. Its own failures must not hide why the job ended. */
  async abort(): Promise<void> {
    await Promise.allSettled([...this.#open.values()].map((coordinator) => coordinator.abort?.()));
  }

  /** The nodes that miss records because a bounded source was stopped before its end. */
  #cutShort(): Set<PlanNode> {
    const nodes = new Set<PlanNode>();
    for (const planned of this.#plan.nodes) {
      const { node, inputs } = planned;
      const cut =
        node.role === 'source'
          ? node.definition.bounded && this.#wasStopped(planned)
          : inputs.some(({ from }) => nodes.has(from));
      if (cut) nodes.add(planned);
    }
    return nodes;
  }

  #wasStopped(source: PlanNode): boolean {
    const ids = subtasksOf(this.#plan, source);
    return ids.some((id) => this.#board.gauges(id)[Gauge.Stopped] === 1);
  }
}

async function blaming({ name }: PlanNode, work: unknown): Promise<unknown> {
  try {
    return await work;
  } catch (error) {
    throw new JobError(error, { operator: name });
  }
}
