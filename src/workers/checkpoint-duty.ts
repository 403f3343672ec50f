import { Signal } from '../core/flow.js';
import { type Chain, type Plan, subtasksOf } from '../graph/plan.js';
import { type Board, Gauge } from './board.js';
import type { RunningChain } from './chain.js';
import type { HostedStep } from './hosted-step.js';
import type { SubtaskSpec } from './protocol.js';
import {
  type RestoredStep,
  restoreParts,
  type Snapshot,
  StateSaver,
  type StepSnapshot,
} from './snapshot.js';

/** One subtask's part in checkpoints: when one is due, what it saves, and what it resumes from. */
export class CheckpointDuty {
  /** The latest checkpoint that this subtask has saved its state for. */
  taken: number;
  /** The latest that its steps know to be on disk. */
  announced = 0;
  /** Whether any step wants to know. */
  readonly announces: boolean;
  readonly #plan: Plan;
  readonly #spec: SubtaskSpec;
  readonly #board: Board;
  readonly #running: RunningChain;
  /** For an ordered source: its subtasks. */
  readonly #peers: readonly number[];
  readonly #saver: StateSaver;
  #latest: Snapshot | undefined;
  #final: Snapshot | undefined;
  readonly #askers = new Map<number, (snapshot: Snapshot) => void>();

  constructor(plan: Plan, spec: SubtaskSpec, chain: Chain, board: Board, running: RunningChain) {
    const [head] = chain.nodes;
    this.#plan = plan;
    this.#spec = spec;
    this.#board = board;
    this.#running = running;
    this.#saver = new StateSaver(plan.graph.classes);
    this.#peers = head.ordered && spec.checkpoints ? subtasksOf(plan, head) : [];
    this.taken = spec.checkpoints?.resumedFrom ?? 0;
    this.announces = running.steps.some(({ step }) => step.afterCheckpoint);
    board.markTaken(spec.id, this.taken, this.#peers);
  }

  /** Whether the next checkpoint must be taken before another record. */
  get barrierIsDue(): boolean {
    const { input, gate } = this.#running;
    if (gate) return gate.isAligned;
    return this.#board.requestedCheckpoint > this.taken && !input.owesRecords;
  }

  get hasNews(): boolean {
    return this.announces && this.#board.completedCheckpoint > this.announced;
  }

  /** A chunk claimed after a barrier must not come before one that a peer claims before its own. */
  get waitsForPeers(): boolean {
    return this.#peers.some((id) => this.#board.taken(id) < this.taken);
  }

  restore(): void {
    for (const hosted of this.#running.steps) {
      const restored = this.#restored(hosted);
      if (!restored) continue;
      hosted.host.context.resumed = !restored.untouched;
      try {
        restoreParts(hosted.host.context.savedParts, restored, this.#plan.graph.classes);
      } catch (error) {
        throw hosted.host.fail(error);
      }
    }
  }

  /** Whether the step ended in an earlier run, and this one has brought it no records since. */
  hasEnded(hosted: HostedStep): boolean {
    return this.#restored(hosted)?.finished === true && !this.#hadRecords;
  }

  /** Saves the state, and sends the barrier on. The chain must hold no record. */
  passBarrier(): void {
    const { gate, writers } = this.#running;
    this.#assertDrained();
    const id = ++this.taken;
    // The barrier goes first, so that the next subtask can save its state while this one does.
    for (const writer of writers) writer.signal(Signal.Barrier, id);
    for (const writer of writers) writer.flush();
    this.#latest = this.#save(false);
    this.#answer();
    gate?.passBarrier();
    this.#board.markTaken(this.#spec.id, id, this.#peers);
  }

  /** Saves what stands for this subtask in every later checkpoint. */
  finish(): void {
    this.#assertDrained();
    this.#final = this.#save(true);
    this.#answer();
    this.#board.markTaken(this.#spec.id, 2 ** 31 - 1, this.#peers);
  }

  /** As `SubtaskControl.snapshot`. */
  snapshot(id: number): Promise<Snapshot> {
    return new Promise((resolve) => {
      this.#askers.set(id, resolve);
      this.#answer();
    });
  }

  #restored({ node }: HostedStep): RestoredStep | undefined {
    return node && this.#spec.checkpoints?.steps.get(node.node.id);
  }

  get #hadRecords(): boolean {
    return this.#board.gauges(this.#spec.id)[Gauge.RecordsIn] > 0;
  }

  /** A record that a step still holds would be in no state, and yet be counted as read. */
  #assertDrained(): void {
    for (const { step, host } of this.#running.steps) {
      if ((!step.pending?.() && !step.unsavedEntries?.()) || host.out.isClosed()) continue;
      throw host.fail(
        new Error(
          'It was given a record while a checkpoint was being taken, which a resumed job would lose. ' +
            'Emit only during a call of your function, and use ctx.clockTimers for what must wait.',
        ),
      );
    }
  }

  #answer(): void {
    for (const [id, resolve] of this.#askers) {
      const snapshot = id === this.taken ? this.#latest : this.#final;
      if (snapshot === undefined) continue;
      this.#askers.delete(id);
      if (snapshot === this.#latest) this.#latest = undefined;
      resolve(snapshot);
    }
  }

  #save(finished: boolean): Snapshot {
    const steps = new Map<number, StepSnapshot>();
    for (const hosted of this.#running.steps) {
      const { step, host, node } = hosted;
      if (node === undefined) continue;
      const { savedParts, subtaskIndex } = host.context;
      // All the subtasks of a keyed step finish together, so no record for their keys can follow.
      const parts = [...savedParts].filter(([, { kind }]) => !finished || kind === 'subtask');
      try {
        const sections = this.#saver.save(parts, node, subtaskIndex);
        steps.set(node.node.id, {
          sections,
          note: step.note?.(),
          ended: finished || this.hasEnded(hosted),
          untouched: !this.#hadRecords && !host.context.resumed,
        });
      } catch (error) {
        throw host.fail(error);
      }
    }
    return { finished, steps, counters: this.#board.counters(this.#spec.id).entries() };
  }
}
