import { checkText } from '../../core/checks.js';
import { PlanError, show } from '../../core/errors.js';
import type { Host, Source, SourceDefinition } from '../../operators/operator.js';
import { type BlockPlan, planBlocks } from './block-plan.js';
import { BlockReader } from './block-reader.js';
import { decodeBlock } from './decode-block.js';
import { lastLineEnd } from './line-breaks.js';

export type ReadLinesOptions = Record<string, never>;

/** The lines of UTF-8 files, without their line breaks. Each path is a file, a folder or a glob. */
export function linesSource(
  paths: string | readonly string[],
  options: ReadLinesOptions = {},
): SourceDefinition {
  if (Object.keys(options).length > 0) {
    throw new PlanError(
      `readLines takes no options, but got ${show(options)}. List several paths in an array.`,
    );
  }
  const given: readonly unknown[] = Array.isArray(paths) ? paths : [paths];
  if (given.length === 0) throw new PlanError('readLines needs at least one path, but got none.');
  const patterns = given.map((path) => checkText('A path for readLines', path));
  return {
    name: 'readLines',
    subtasks: 'many',
    bounded: true,
    coordinate: async () => ({ shared: await planBlocks(patterns) }),
    create: (host) => new LinesSource(host),
  };
}

class LinesSource implements Source {
  done = false;
  readonly #host: Host;
  readonly #blocks: BlockReader;
  #text = '';
  #position = 0;
  // The next LF and CR, or the text's length. Keeping both means that no stretch is searched twice.
  #lf = -1;
  #cr = -1;

  constructor(host: Host) {
    this.#host = host;
    this.#blocks = new BlockReader(host.shared as BlockPlan, lastLineEnd, () =>
      host.flow.breathe(),
    );
  }

  poll(budget: number): number {
    while (this.#position >= this.#text.length) {
      if (!this.#nextBlock()) return 0;
    }
    const { attention } = this.#host.flow;
    const { push } = this.#host.out;
    const text = this.#text;
    const length = text.length;
    let position = this.#position;
    let lf = this.#lf;
    let cr = this.#cr;
    let count = 0;
    while (count < budget && position < length) {
      if (lf < position && (lf = text.indexOf('\n', position)) < 0) lf = length;
      if (cr < position && (cr = text.indexOf('\r', position)) < 0) cr = length;
      const end = cr < lf ? cr : lf;
      const line = text.slice(position, end);
      position = (lf === cr + 1 ? lf : end) + 1;
      push(line);
      count++;
      if (attention[0] !== 0) break;
    }
    this.#position = position;
    this.#lf = lf;
    this.#cr = cr;
    return count;
  }

  close(): void {
    this.#blocks.close();
  }

  #nextBlock(): boolean {
    const block = this.#blocks.next();
    this.done = block === undefined;
    this.#text = block === undefined ? '' : decodeBlock(block);
    this.#position = 0;
    this.#lf = this.#cr = -1;
    return !this.done;
  }
}
