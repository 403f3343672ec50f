/** Longer than threads take to start. A subtask that stands still for longer may be waiting for the others. */
const PATIENCE_MS = 1000;
const POSITION_BITS = 44n;

export const allocateConvoy = (readers: number): BigInt64Array =>
  new BigInt64Array(new SharedArrayBuffer(8 * readers));

const placeOf = (fileIndex: number, position: number): bigint =>
  (BigInt(fileIndex) << POSITION_BITS) + BigInt(position);

/**
 * Keeps together subtasks that each read the whole of one stream, so that it is unpacked once. It
 * decides only speed: a subtask that is left behind unpacks the stream for itself.
 */
export class Convoy {
  readonly #places: BigInt64Array;
  readonly #subtaskIndex: number;
  readonly #fileIndex: number;
  #last = -1n;
  #lastMovedAt = 0;

  /** `places` holds how far each subtask has come through the whole input. */
  constructor(places: BigInt64Array, subtaskIndex: number, fileIndex: number) {
    this.#places = places;
    this.#subtaskIndex = subtaskIndex;
    this.#fileIndex = fileIndex;
  }

  /** Notes this subtask's position, and returns the least that is still needed. */
  reach(position: number): number {
    const own = placeOf(this.#fileIndex, position);
    Atomics.store(this.#places, this.#subtaskIndex, own);
    const last = this.#lastOfOthers();
    return last >= own ? position : Math.max(0, Number(last - placeOf(this.#fileIndex, 0)));
  }

  /** This subtask needs no more of the file. */
  leave(): void {
    Atomics.store(this.#places, this.#subtaskIndex, placeOf(this.#fileIndex + 1, 0));
  }

  get hasPassed(): boolean {
    return this.#lastOfOthers() >= placeOf(this.#fileIndex + 1, 0);
  }

  #lastOfOthers(): bigint {
    const end = placeOf(this.#fileIndex + 1, 0);
    let last = end;
    for (let i = 0; i < this.#places.length; i++) {
      const place = Atomics.load(this.#places, i);
      if (i !== this.#subtaskIndex && place < last) last = place;
    }
    const now = performance.now();
    if (last !== this.#last) [this.#last, this.#lastMovedAt] = [last, now];
    return now - this.#lastMovedAt > PATIENCE_MS ? end : last;
  }
}
