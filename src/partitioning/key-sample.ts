// A fair sample of the keys that one writer has routed, in memory that the caller can read. A read
// may catch a slot half written; that spoils one sample of many.

import { apart } from '../core/specialise.js';
import { hashKey } from './key-hash.js';

const enum Sample {
  Slots = 256,
  /** A hash, a length, and UTF-16 text that may be cut short. */
  SlotBytes = 128,
  Text = 6,
}

export const KEY_SAMPLE_BYTES = Sample.Slots * Sample.SlotBytes;

export interface SampledKey {
  readonly hash: number;
  readonly text: string;
}

/** Reservoir sampling by Li's algorithm L, which looks at ever fewer keys. */
export class KeySampler {
  /** How many keys pass before the next is due. The partitioner counts it down. */
  skip = 0;
  readonly #bytes: Buffer;
  #filled = 0;
  #weight = 1;

  constructor(buffer: SharedArrayBuffer, writer: number) {
    this.#bytes = Buffer.from(buffer, writer * KEY_SAMPLE_BYTES, KEY_SAMPLE_BYTES);
  }

  readonly take = apart((key: unknown): void => {
    const hash = hashKey(key);
    const slot =
      this.#filled < Sample.Slots ? this.#filled++ : Math.floor(Math.random() * Sample.Slots);
    const at = slot * Sample.SlotBytes;
    const text = Array.isArray(key) ? `[${key.join(', ')}]` : String(key);
    const length = this.#bytes.write(
      text,
      at + Sample.Text,
      Sample.SlotBytes - Sample.Text,
      'utf16le',
    );
    this.#bytes.writeInt32LE(hash, at);
    // One more, so that 0 marks an empty slot.
    this.#bytes.writeUInt16LE(length + 1, at + 4);
    this.skip = 0;
    if (this.#filled < Sample.Slots) return;
    this.#weight *= Math.random() ** (1 / Sample.Slots);
    const skip = Math.log(Math.random()) / Math.log(1 - this.#weight);
    this.skip = Math.min(skip, 2 ** 30 - 1) | 0;
  });
}

export function readKeySample(buffer: SharedArrayBuffer, writer: number): SampledKey[] {
  const bytes = Buffer.from(buffer, writer * KEY_SAMPLE_BYTES, KEY_SAMPLE_BYTES);
  const keys: SampledKey[] = [];
  for (let at = 0; at < KEY_SAMPLE_BYTES; at += Sample.SlotBytes) {
    const length = bytes.readUInt16LE(at + 4) - 1;
    if (length < 0) break;
    const text = bytes.toString('utf16le', at + Sample.Text, at + Sample.Text + length);
    keys.push({
      hash: bytes.readInt32LE(at),
      text: length === Sample.SlotBytes - Sample.Text ? `${text}…` : text,
    });
  }
  return keys;
}
