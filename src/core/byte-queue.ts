import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from './errors.js';
import { withCodeOf } from './system-errors.js';

const LENGTH_BYTES = 4;

/** Pieces of bytes, first in, first out. Past a limit, the newer ones wait in a temporary file. */
export class ByteQueue {
  /** In memory and in the file together. */
  bytes = 0;
  readonly #memoryBytes: number;
  #inMemory: Uint8Array[] = [];
  #descriptor: number | undefined;
  /** The file holds each piece after its length, from `#start` to `#end`. */
  #start = 0;
  #end = 0;

  constructor(memoryBytes: number) {
    this.#memoryBytes = memoryBytes;
  }

  /** Takes the piece over. It must not be empty. */
  push(piece: Uint8Array): void {
    if (this.#end === 0 && this.bytes < this.#memoryBytes) this.#inMemory.push(piece);
    else this.#append(new Uint8Array(Uint32Array.of(piece.length).buffer), piece);
    this.bytes += piece.length;
  }

  /** The queue must not be empty. */
  shift(): Uint8Array {
    let piece = this.#inMemory.shift();
    if (piece === undefined) {
      piece = this.#pieceAt(this.#start);
      this.#start += LENGTH_BYTES + piece.length;
      if (this.#start === this.#end) this.#start = this.#end = 0;
    }
    this.bytes -= piece.length;
    return piece;
  }

  /** Gives every piece, and removes none. */
  *peek(): Generator<Uint8Array> {
    yield* this.#inMemory;
    for (let position = this.#start; position < this.#end;) {
      const piece = this.#pieceAt(position);
      position += LENGTH_BYTES + piece.length;
      yield piece;
    }
  }

  clear(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    this.#inMemory = [];
    this.bytes = this.#start = this.#end = 0;
  }

  #append(...parts: Uint8Array[]): void {
    try {
      const descriptor = (this.#descriptor ??= openNameless());
      for (const part of parts) {
        for (let done = 0; done < part.length;) {
          done += writeSync(descriptor, part, done, part.length - done, this.#end + done);
        }
        this.#end += part.length;
      }
    } catch (cause) {
      throw withCodeOf(
        cause,
        `Records that have to wait cannot be written to ${tmpdir()}: ${messageOf(cause)}. Make room there, or set TMPDIR to another folder.`,
      );
    }
  }

  #pieceAt(position: number): Uint8Array {
    const length = new Uint32Array(1);
    readSync(this.#descriptor!, length, 0, LENGTH_BYTES, position);
    const piece = Buffer.allocUnsafeSlow(length[0]);
    readSync(this.#descriptor!, piece, 0, piece.length, position + LENGTH_BYTES);
    return piece;
  }
}

/** A file with no name cannot be left behind, however the process ends. */
function openNameless(): number {
  const path = join(tmpdir(), `millrace-${crypto.randomUUID()}`);
  const descriptor = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return descriptor;
}
