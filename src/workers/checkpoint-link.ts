import type { OperatorSnapshot, RestoredOperator } from '../state/sections.js';
import type { CheckpointPort } from '../task/ports.js';
import type { Board } from './board.js';
import type { Snapshot, SubtaskSpec } from './protocol.js';

const AFTER_ALL = 2 ** 31 - 1;

/** Joins a task to the checkpointer: ids come over the board, and snapshots are handed to whoever asks. */
export class CheckpointLink implements CheckpointPort {
  readonly resumedFrom: number;
  readonly restored: ReadonlyMap<number, RestoredOperator>;
  readonly #board: Board;
  readonly #id: number;
  /** For an ordered source: its subtasks. */
  readonly #peers: readonly number[];
  #taken: number;
  #latest: Snapshot | undefined;
  #final: Snapshot | undefined;
  readonly #askers = new Map<number, (snapshot: Snapshot) => void>();

  constructor(board: Board, { id, checkpoints }: SubtaskSpec, peers: readonly number[]) {
    this.resumedFrom = this.#taken = checkpoints!.resumedFrom;
    this.restored = checkpoints!.restored;
    this.#board = board;
    this.#id = id;
    this.#peers = peers;
    board.markTaken(id, this.#taken, peers);
  }

  get requested(): number {
    return this.#board.requestedCheckpoint;
  }

  get last(): number {
    return this.#board.lastCheckpoint;
  }

  get completed(): number {
    return this.#board.completedCheckpoint;
  }

  /** A chunk claimed after a barrier must not come before one that a peer claims before its own. */
  get waitsForPeers(): boolean {
    return this.#peers.some((id) => this.#board.taken(id) < this.#taken);
  }

  save(operators: ReadonlyMap<number, OperatorSnapshot>, id?: number): void {
    const counters = this.#board.counters(this.#id).entries();
    const snapshot = { finished: id === undefined, operators, counters };
    if (id === undefined) this.#final = snapshot;
    else [this.#latest, this.#taken] = [snapshot, id];
    this.#answer();
    this.#board.markTaken(this.#id, id ?? AFTER_ALL, this.#peers);
  }

  /** Resolves once the task has taken that checkpoint, or has finished. */
  snapshot(id: number): Promise<Snapshot> {
    return new Promise((resolve) => {
      this.#askers.set(id, resolve);
      this.#answer();
    });
  }

  #answer(): void {
    for (const [id, resolve] of this.#askers) {
      const snapshot = id === this.#taken ? this.#latest : this.#final;
      if (snapshot === undefined) continue;
      this.#askers.delete(id);
      if (snapshot === this.#latest) this.#latest = undefined;
      resolve(snapshot);
    }
  }
}
