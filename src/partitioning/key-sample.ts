// A fair sample of the keys that one writer has routed, in memory that the caller can read. A read
// may catch a slot half written; that spoils one sample of many.

import { apart } from '../core/specialise.js';
import { hashKey } from './key-hash.js';

const enum Sample {
  Slots = 256,
  /** 16-bit units: two for a hash, one for a length, and text that may be cut short. */
  SlotUnits = 64,
  Length = 2,
  Text,
  LongestText = SlotUnits - Text,
}

export const KEY_SAMPLE_BYTES = Sample.Slots * Sample.SlotUnits * 2;

const unitsOf = (buffer: SharedArrayBuffer, writer: number): Uint16Array =>
  new Uint16Array(buffer, writer * KEY_SAMPLE_BYTES, KEY_SAMPLE_BYTES / 2);

export interface SampledKey {
  readonly hash: number;
  readonly text: string;
}

/** Reservoir sampling by Li's algorithm L, which looks at ever fewer keys. */
export class KeySampler {
  /** How many keys pass before the next is due. The partitioner counts it down. */
  skip = 0;
  /** Not a Buffer, whose methods would take longer to compile than all the samples to write. */
  readonly #units: Uint16Array;
  #filled = 0;
  #weight = 1;

  constructor(buffer: SharedArrayBuffer, writer: number) {
    this.#units = unitsOf(buffer, writer);
  }

  readonly take = apart((key: unknown): void => {
    const hash = hashKey(key);
    const slot =
      this.#filled < Sample.Slots ? this.#filled++ : Math.floor(Math.random() * Sample.Slots);
    const at = slot * Sample.SlotUnits;
    const text = Array.isArray(key) ? `[${key.join(', ')}]` : String(key);
    const length = Math.min(text.length, Sample.LongestText);
    const units = this.#units;
    for (let i = 0; i < length; i++) units[at + Sample.Text + i] = text.charCodeAt(i);
    units[at] = hash;
    units[at + 1] = hash >> 16;
    // One more, so that 0 marks an empty slot.
    units[at + Sample.Length] = length + 1;
    this.skip = 0;
    if (this.#filled < Sample.Slots) return;
    this.#weight *= Math.random() ** (1 / Sample.Slots);
    const skip = Math.log(Math.random()) / Math.log(1 - this.#weight);
    this.skip = Math.min(skip, 2 ** 30 - 1) | 0;
  });
}

export function readKeySample(buffer: SharedArrayBuffer, writer: number): SampledKey[] {
  const units = unitsOf(buffer, writer);
  const keys: SampledKey[] = [];
  for (let at = 0; at < units.length && units[at + Sample.Length] > 0; at += Sample.SlotUnits) {
    const length = units[at + Sample.Length] - 1;
    const text = String.fromCharCode(
      ...units.subarray(at + Sample.Text, at + Sample.Text + length),
    );
    keys.push({
      hash: units[at] | (units[at + 1] << 16),
      text: length === Sample.LongestText ? `${text}…` : text,
    });
  }
  return keys;
}
