import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { InputError, messageOf } from '../../core/errors.js';
import type { ByteSource } from './block-cutter.js';
import type { InputFile } from './find-files.js';

/** The bytes of a file, which is opened by the first read. */
export class FileBytes implements ByteSource {
  readonly #file: InputFile;
  readonly #fixed: boolean;
  readonly #readTo: Float64Array | undefined;
  #descriptor: number | undefined;

  /** `fixed` holds the file to what it was when the job started, so that all its readers agree.
   * `readTo` is one slot, for the furthest position that any of them has reached. */
  constructor(file: InputFile, fixed: boolean, readTo?: Float64Array) {
    this.#readTo = readTo;
    this.#file = file;
    this.#fixed = fixed;
  }

  read(target: Buffer, position: number): number {
    if (!this.#fixed) return this.#read(target, target.length, position);
    const wanted = Math.min(target.length, this.#file.sizeBytes - position);
    if (wanted === 0) return 0;
    const opening = this.#descriptor === undefined;
    const count = this.#read(target, wanted, position);
    if (count === 0 || (opening && fstatSync(this.#descriptor!).ino !== this.#file.inode)) {
      throw new InputError(
        'the file was cut short or replaced while the job ran. Read a copy that does not change.',
        this.#file.name,
      );
    }
    return count;
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #read(target: Buffer, length: number, position: number): number {
    try {
      this.#descriptor ??= openSync(this.#file.path, 'r');
      const count = readSync(this.#descriptor, target, 0, length, position);
      if (this.#readTo) this.#readTo[0] = Math.max(this.#readTo[0], position + count);
      return count;
    } catch (cause) {
      const problem = `the file cannot be read: ${messageOf(cause)}`;
      throw new InputError(problem, this.#file.name, undefined, { cause });
    }
  }
}
