import { checkFlag, checkOptions, checkText } from '../../core/checks.js';
import { PlanError, show } from '../../core/errors.js';
import { isOutputTag } from '../../core/output-tag.js';
import type { SourceDefinition } from '../../operators/operator.js';
import type { BoundedOption } from '../iterables.js';
import { CountingSource } from '../replay.js';
import type { OnBadRecord } from './bad-records.js';
import { type FileList, listCoordinator, readerCoordinator } from './file-coordinator.js';
import { FileSource } from './file-source.js';
import { findFiles, findInputs, releaseInputs, STDIN } from './find-files.js';
import type { Format } from './format.js';

/** A file, a folder or a glob, or several. The readers also take `'-'` for stdin. */
export type Paths = string | readonly string[];

export interface ReadOptions extends BoundedOption {
  /** Any label that `TextDecoder` knows. UTF-8 by default. */
  readonly encoding?: string;
  /** Whether to unpack the input. By default, files whose names end in `.gz` are. */
  readonly gzip?: boolean;
  /** `'fail'` by default. Records that are skipped or sent to a tag are counted in `badRecords`. */
  readonly onBadRecord?: OnBadRecord;
}

const COMMON_OPTIONS = ['encoding', 'gzip', 'onBadRecord', 'bounded'];

/** The records of files in some format. */
export function fileSource(format: Format, paths: Paths, options: ReadOptions): SourceDefinition {
  const { name } = format;
  const patterns = checkPaths(name, paths);
  if (typeof options === 'string') {
    throw new PlanError(`${name} takes several paths in an array, but got ${show(options)} apart.`);
  }
  checkOptions(name, options, [...COMMON_OPTIONS, ...format.options]);
  const { onBadRecord = 'fail' } = options;
  const tagged = isOutputTag(onBadRecord);
  if (!tagged && onBadRecord !== 'fail' && onBadRecord !== 'skip') {
    throw new PlanError(
      `onBadRecord must be 'fail', 'skip' or an output tag, but is ${show(onBadRecord)}.`,
    );
  }
  const decoding = {
    gzip: checkFlag('The option gzip', options.gzip),
    encoding: checkEncoding(options.encoding ?? 'utf-8'),
  };
  const readsStdin = patterns.includes(STDIN);
  return {
    name,
    subtasks: readsStdin ? 'one' : 'many',
    bounded: checkFlag('The option bounded', options.bounded) ?? (readsStdin ? undefined : true),
    tags: tagged ? [onBadRecord] : [],
    inputFiles: () => findFiles(patterns.map((path) => (path === STDIN ? '/dev/stdin' : path))),
    async coordinate(setup) {
      const files = await findInputs(patterns);
      const release = async (): Promise<void> => releaseInputs(files);
      try {
        return {
          ...readerCoordinator(name, files, decoding, setup),
          commit: release,
          abort: release,
        };
      } catch (error) {
        await release();
        throw error;
      }
    },
    create: (host) => new FileSource(host, format, onBadRecord),
  };
}

/** The paths of files, sorted. */
export function fileListSource(paths: Paths): SourceDefinition {
  const patterns = checkPaths('listFiles', paths);
  return {
    name: 'listFiles',
    subtasks: 'one',
    bounded: true,
    inputFiles: () => findFiles(patterns),
    coordinate: (setup) => listCoordinator(patterns, setup),
    create(host) {
      const { names, pushedBefore } = host.shared as FileList;
      return new CountingSource(host, names, pushedBefore);
    },
  };
}

function checkPaths(name: string, paths: Paths): string[] {
  const given: readonly unknown[] = Array.isArray(paths) ? paths : [paths];
  if (given.length === 0) throw new PlanError(`${name} needs at least one path, but got none.`);
  return given.map((path) => checkText(`A path for ${name}`, path));
}

function checkEncoding(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    throw new PlanError(
      `The encoding ${show(label)} is unknown. Give one such as 'utf-16le' or 'windows-1252'.`,
    );
  }
}
