import { checkFlag, checkFunction, checkOptions, checkText } from '../../core/checks.js';
import { PlanError, show } from '../../core/errors.js';
import { isOutputTag } from '../../core/output-tag.js';
import type { SourceDefinition } from '../../operators/operator.js';
import { CountingSource } from '../replay.js';
import { checkEncoding } from './content.js';
import { type FileList, listCoordinator, readerCoordinator } from './file-coordinator.js';
import { FileSource } from './file-source.js';
import { findFiles, findInputs, releaseInputs, STDIN } from './find-files.js';
import type { Format, ParseOption, ReadOptions } from './format.js';

/** A file, a folder or a glob, or several. The readers also take `'-'` for stdin. */
export type Paths = string | readonly string[];

const COMMON_OPTIONS = ['parse', 'encoding', 'invalidBytes', 'gzip', 'onBadRecord', 'bounded'];

/** The records of files in some format. */
export function fileSource<Options extends ReadOptions & ParseOption<never, unknown>>(
  format: Format<Options>,
  paths: Paths,
  options: Options,
): SourceDefinition {
  const { name, tooLong } = format;
  const patterns = checkPaths(name, paths);
  if (typeof options === 'string') {
    throw new PlanError(`${name} takes several paths in an array, but got ${show(options)} apart.`);
  }
  checkOptions(name, options, [...COMMON_OPTIONS, ...format.options]);
  const { parse, invalidBytes = 'fail', onBadRecord = 'fail' } = options;
  if (parse !== undefined) checkFunction('The option parse', parse);
  if (invalidBytes !== 'fail' && invalidBytes !== 'replace') {
    throw new PlanError(`invalidBytes must be 'fail' or 'replace', but is ${show(invalidBytes)}.`);
  }
  const tagged = isOutputTag(onBadRecord);
  if (!tagged && onBadRecord !== 'fail' && onBadRecord !== 'skip') {
    throw new PlanError(
      `onBadRecord must be 'fail', 'skip' or an output tag, but is ${show(onBadRecord)}.`,
    );
  }
  const decoding = {
    gzip: checkFlag('The option gzip', options.gzip),
    encoding: checkEncoding(options.encoding),
    replaces: invalidBytes === 'replace',
  };
  const newParser = format.parsers(options);
  const readsStdin = patterns.includes(STDIN);
  return {
    name,
    subtasks: readsStdin ? 'one' : 'many',
    bounded: checkFlag('The option bounded', options.bounded) ?? (readsStdin ? undefined : true),
    tags: tagged ? [onBadRecord] : [],
    inputFiles: () => findFiles(patterns.map((path) => (path === STDIN ? '/dev/stdin' : path))),
    async coordinate(setup) {
      const files = await findInputs(patterns, setup.restored);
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
    create: (host) => new FileSource(host, { name, tooLong, newParser, parse, onBadRecord }),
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
