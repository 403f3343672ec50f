import type { Group } from '../case.js';
import { checkpoints } from './checkpoints.js';
import { overheads } from './overheads.js';
import { pipelines } from './pipelines.js';
import { shapes } from './shapes.js';
import { state } from './state.js';
import { strategies } from './strategies.js';
import { wholeJobs } from './whole-jobs.js';
import { wordCount } from './word-count.js';
import { work } from './work.js';

export const groups: Group[] = [
  wholeJobs,
  strategies,
  shapes,
  wordCount,
  work,
  state,
  pipelines,
  checkpoints,
  overheads,
];

export const allCases = groups.flatMap((group) =>
  group.cases.map((definition) => ({ id: `${group.name}/${definition.name}`, group, definition })),
);
