import type { Key } from '../../core/key.js';
import { KeyTable } from '../../state/key-table.js';
import { EMPTY, TimeIndex } from '../../state/time-index.js';
import { TimeQueue } from '../../state/time-queue.js';
import type { Fire } from './engine.js';

export interface SavedSession {
  readonly start: number;
  readonly end: number;
  readonly acc: unknown;
  readonly fired: boolean;
}

/**
 * The open sessions of all keys. A key's sessions never touch, so they are ordered by their ends. A
 * session is a node of `index`: its time is the session's end, and its item the accumulator.
 */
export class SessionStore {
  readonly roots = new KeyTable<number>();
  readonly index = new TimeIndex<unknown>();
  /** These four are by session. */
  readonly starts: number[] = [NaN];
  readonly fired: boolean[] = [false];
  /** Its key's slot in `roots`. */
  readonly #slots: number[] = [0];
  /** The time of its live entry in the queue; NaN once it is gone. One that grows is queued again then. */
  readonly #queuedAt: number[] = [NaN];
  size = 0;
  readonly #queue = new TimeQueue<number>();
  readonly #allowedMs: number;
  readonly #fire: Fire;

  constructor(allowedMs: number, fire: Fire) {
    this.#allowedMs = allowedMs;
    this.#fire = fire;
  }

  /** `found` is the key's slot, or -1. */
  open(key: Key, found: number, start: number, end: number, acc: unknown): number {
    const slot = found < 0 ? this.roots.add(key, EMPTY) : found;
    const session = this.index.create(end, acc);
    this.starts[session] = start;
    this.fired[session] = false;
    this.#slots[session] = slot;
    this.roots.values[slot] = this.index.insert(this.roots.values[slot], session);
    this.size++;
    this.#enqueue(session, end - 1);
    return session;
  }

  drop(session: number): void {
    const slot = this.#slots[session];
    const root = (this.roots.values[slot] = this.index.remove(this.roots.values[slot], session));
    if (root === EMPTY) this.roots.delete(slot);
    this.#queuedAt[session] = NaN;
    this.size--;
  }

  /** For a session that has changed, and has fired before or is already due. */
  refire(session: number, watermark: number): void {
    const due = this.index.times[session] - 1;
    if (due <= watermark) return this.#emit(session, true);
    this.fired[session] = false;
    if (this.#queuedAt[session] > due) this.#enqueue(session, due);
  }

  advance(watermark: number): void {
    const queue = this.#queue;
    while (queue.hasDue(watermark)) {
      const time = queue.firstTime;
      const session = queue.take();
      if (this.#queuedAt[session] !== time) continue;
      const due = this.index.times[session] - 1;
      const closesAt = due + this.#allowedMs;
      if (!this.fired[session] && due <= time) this.#emit(session, closesAt > watermark);
      if (closesAt <= time) this.drop(session);
      else this.#enqueue(session, this.fired[session] ? closesAt : due);
    }
  }

  save(add: (key: Key, entry: SavedSession) => void): void {
    const { index, starts, fired } = this;
    this.roots.each((key, root) =>
      index.each(root, (at) =>
        add(key, {
          start: starts[at],
          end: index.times[at],
          acc: index.items[at],
          fired: fired[at],
        }),
      ),
    );
  }

  restore(key: Key, { start, end, acc, fired }: SavedSession): void {
    this.fired[this.open(key, this.roots.find(key), start, end, acc)] = fired;
  }

  #emit(session: number, stays: boolean): void {
    const bounds = { start: this.starts[session], end: this.index.times[session] };
    this.fired[session] = true;
    this.#fire(this.roots.keys[this.#slots[session]]!, this.index.items[session], bounds, stays);
  }

  #enqueue(session: number, time: number): void {
    this.#queuedAt[session] = time;
    this.#queue.add(time, session);
  }
}
