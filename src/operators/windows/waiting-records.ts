import { TimeQueue } from '../../state/time-queue.js';

export interface WaitingRecord {
  /** Its `Time.watermark`. Checkpoints hold it under this name. */
  readonly stamp: number;
  readonly timestamp: number;
  /** Which input it came from. */
  readonly side: number;
  readonly record: unknown;
}

interface Batch {
  readonly serial: number;
  readonly records: WaitingRecord[];
}

/** Records that wait for the subtask's watermark to reach their own. Equal ones keep their order. */
export class WaitingRecords {
  size = 0;
  readonly #queue = new TimeQueue<Batch>();
  #newest: Batch | undefined;
  #batches = 0;

  add(waiting: WaitingRecord): void {
    this.size++;
    if (this.#newest?.records[0].stamp === waiting.stamp) {
      this.#newest.records.push(waiting);
    } else {
      this.#newest = { serial: this.#batches++, records: [waiting] };
      this.#queue.add(waiting.stamp, this.#newest);
    }
  }

  /** Hands over those whose own watermark is at most `watermark`, lowest first. */
  release(watermark: number, take: (waiting: WaitingRecord) => void): void {
    const queue = this.#queue;
    while (queue.hasDue(watermark)) {
      const stamp = queue.firstTime;
      const batches = [queue.take()];
      while (queue.hasDue(stamp)) batches.push(queue.take());
      if (batches.length > 1) batches.sort((a, b) => a.serial - b.serial);
      this.#newest = undefined;
      for (const { records } of batches) {
        this.size -= records.length;
        for (const waiting of records) take(waiting);
      }
    }
  }

  /** All of them, in the order of their release. */
  list(): WaitingRecord[] {
    const all: WaitingRecord[] = [];
    this.release(Infinity, (waiting) => all.push(waiting));
    for (const waiting of all) this.add(waiting);
    return all;
  }
}
