import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Attention, type Flow, type Push, Time } from '../core/flow.js';
import type { ClassTable } from '../records/classes.js';
import { pack, unpack } from '../records/packing.js';

/** Records stay in memory until they have taken this many words of a ring. */
const BATCH_WORDS = 1 << 18;

/** Keeps the records of an input that may not be read yet, on disk once there are many. */
export class Spool {
  readonly #flow: Flow;
  readonly #classes: ClassTable;
  /** Each record, followed by its timestamp and stamp. */
  #filling: unknown[] = [];
  #fillingWords = 0;
  #draining: unknown[] = [];
  #next = 0;
  #descriptor: number | undefined;
  #fileBytes = 0;
  readonly #batches: { position: number; length: number }[] = [];

  constructor(flow: Flow, classes: ClassTable) {
    this.#flow = flow;
    this.#classes = classes;
  }

  get isEmpty(): boolean {
    return (
      this.#next === this.#draining.length && this.#batches.length + this.#filling.length === 0
    );
  }

  add(record: unknown): void {
    const { time } = this.#flow;
    this.#filling.push(record, time[Time.Timestamp], time[Time.Stamp]);
  }

  /** Told how much of a ring the latest records took. */
  grew(words: number): void {
    if ((this.#fillingWords += words) < BATCH_WORDS) return;
    const bytes = pack(this.#filling.splice(0), this.#classes);
    writeFileSync((this.#descriptor ??= openNameless()), bytes);
    this.#batches.push({ position: this.#fileBytes, length: bytes.length });
    this.#fileBytes += bytes.length;
    this.#fillingWords = 0;
  }

  /** Pushes the oldest records, as `Source.poll` does. */
  replay(push: Push, budget: number): number {
    if (this.#next === this.#draining.length) {
      const batch = this.#batches.shift();
      this.#draining = batch ? this.#read(batch) : this.#filling.splice(0);
      this.#next = 0;
    }
    const { time, attention } = this.#flow;
    const entries = this.#draining;
    let count = 0;
    while (count < budget && this.#next < entries.length) {
      const at = (this.#next += 3) - 3;
      time[Time.Timestamp] = entries[at + 1] as number;
      time[Time.Stamp] = entries[at + 2] as number;
      push(entries[at]);
      count++;
      if (attention[Attention.Return] !== 0) break;
    }
    return count;
  }

  /** All that it holds, in batches, oldest first. */
  peekAll(): unknown[][] {
    return [
      this.#draining.slice(this.#next),
      ...this.#batches.map((batch) => this.#read(batch)),
      this.#filling,
    ];
  }

  /** Takes back some of a batch that `peekAll` gave. */
  refill(batch: readonly unknown[], isWanted: (record: unknown) => boolean): void {
    for (let at = 0; at < batch.length; at += 3) {
      if (isWanted(batch[at])) this.#filling.push(batch[at], batch[at + 1], batch[at + 2]);
    }
    if (this.#filling.length > 0) this.grew(BATCH_WORDS);
  }

  /** Drops what is left, which nobody wants, so that no checkpoint tries to save it. */
  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    this.#draining = [];
    this.#filling = [];
    this.#next = this.#batches.length = 0;
  }

  #read({ position, length }: { position: number; length: number }): unknown[] {
    const bytes = Buffer.allocUnsafeSlow(length);
    readSync(this.#descriptor!, bytes, 0, length, position);
    return unpack(bytes, this.#classes) as unknown[];
  }
}

/** A file with no name cannot be left behind, however the process ends. */
function openNameless(): number {
  const path = join(tmpdir(), `millrace-${crypto.randomUUID()}`);
  const descriptor = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return descriptor;
}
