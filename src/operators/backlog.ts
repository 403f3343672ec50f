import { type Signal, Time } from '../core/flow.js';
import type { Host } from './operator.js';

interface Entry {
  readonly signal: Signal | undefined;
  readonly value: unknown;
  readonly timestamp: number;
  readonly stamp: number;
}

/** What reached an operator while it was busy, from a sender that could not stop at once. */
export class Backlog {
  readonly #host: Host;
  #entries: (Entry | undefined)[] = [];
  #head = 0;

  constructor(host: Host) {
    this.#host = host;
  }

  get isEmpty(): boolean {
    return this.#head === this.#entries.length;
  }

  addRecord(value: unknown): void {
    this.#add(undefined, this.#host.copy(value));
  }

  addSignal(kind: Signal, value: number): void {
    this.#add(kind, value);
  }

  /** Hands the oldest entry to one of the two functions, with its record's time restored. */
  takeOne(push: (value: unknown) => void, signal: (kind: Signal, value: number) => void): void {
    const entry = this.#entries[this.#head]!;
    this.#entries[this.#head++] = undefined;
    if (this.#head * 2 >= this.#entries.length) {
      this.#entries = this.#entries.slice(this.#head);
      this.#head = 0;
    }
    if (entry.signal !== undefined) return signal(entry.signal, entry.value as number);
    const { time } = this.#host.flow;
    time[Time.Timestamp] = entry.timestamp;
    time[Time.Stamp] = entry.stamp;
    push(entry.value);
  }

  #add(signal: Signal | undefined, value: unknown): void {
    const { time } = this.#host.flow;
    this.#entries.push({ signal, value, timestamp: time[Time.Timestamp], stamp: time[Time.Stamp] });
  }
}
