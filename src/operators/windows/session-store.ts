import type { Key } from '../../core/key.js';
import { KeyTable } from '../key-table.js';
import { TimeQueue } from '../time/time-queue.js';
import type { Fire } from './engine.js';
import { insert, remove, type SessionNode, visit } from './session-tree.js';

export interface SavedSession {
  readonly start: number;
  readonly end: number;
  readonly acc: unknown;
  readonly fired: boolean;
}

export interface Session extends SessionNode<Session> {
  /** Its key's slot in `roots`. */
  readonly slot: number;
  acc: unknown;
  fired: boolean;
  /** The time of its live entry in the queue; NaN once it is gone. */
  queuedAt: number;
}

/** The open sessions of all keys. One that grows is queued again only when its old time comes. */
export class SessionStore {
  readonly roots = new KeyTable<Session | undefined>();
  size = 0;
  readonly #queue = new TimeQueue<Session>();
  readonly #allowedMs: number;
  readonly #fire: Fire;

  constructor(allowedMs: number, fire: Fire) {
    this.#allowedMs = allowedMs;
    this.#fire = fire;
  }

  /** `found` is the key's slot, or -1. */
  open(key: Key, found: number, start: number, end: number, acc: unknown): Session {
    const slot = found < 0 ? this.roots.add(key, undefined) : found;
    const rank = (Math.random() * 2 ** 30) | 0;
    const session: Session = {
      start,
      end,
      rank,
      earlier: undefined,
      later: undefined,
      slot,
      acc,
      fired: false,
      queuedAt: NaN,
    };
    this.roots.values[slot] = insert(this.roots.values[slot], session);
    this.size++;
    this.#enqueue(session, end - 1);
    return session;
  }

  drop(session: Session): void {
    const { slot } = session;
    const root = (this.roots.values[slot] = remove(this.roots.values[slot]!, session));
    if (root === undefined) this.roots.delete(slot);
    session.acc = undefined;
    session.queuedAt = NaN;
    this.size--;
  }

  /** For a session that has changed, and has fired before or is already due. */
  refire(session: Session, watermark: number): void {
    const due = session.end - 1;
    if (due <= watermark) return this.#emit(session, true);
    session.fired = false;
    if (session.queuedAt > due) this.#enqueue(session, due);
  }

  advance(watermark: number): void {
    const queue = this.#queue;
    while (queue.hasDue(watermark)) {
      const time = queue.firstTime;
      const session = queue.take();
      if (session.queuedAt !== time) continue;
      const due = session.end - 1;
      const closesAt = due + this.#allowedMs;
      if (!session.fired && due <= time) this.#emit(session, closesAt > watermark);
      if (closesAt <= time) this.drop(session);
      else this.#enqueue(session, session.fired ? closesAt : due);
    }
  }

  save(add: (key: Key, entry: SavedSession) => void): void {
    this.roots.keys.forEach((key, slot) =>
      visit(this.roots.values[slot], ({ start, end, acc, fired }) =>
        add(key!, { start, end, acc, fired }),
      ),
    );
  }

  restore(key: Key, { start, end, acc, fired }: SavedSession): void {
    this.open(key, this.roots.find(key), start, end, acc).fired = fired;
  }

  #emit(session: Session, stays: boolean): void {
    const { slot, acc, start, end } = session;
    session.fired = true;
    this.#fire(this.roots.keys[slot]!, acc, { start, end }, stays);
  }

  #enqueue(session: Session, time: number): void {
    session.queuedAt = time;
    this.#queue.add(time, session);
  }
}
