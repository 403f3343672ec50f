// Counts words on every core. A word is a run of Unicode letters, lower-cased.
//   npx millrace run examples/word-count.ts input=README.md
import { defineJob, untilEnd } from 'millrace';

export const wordCount = defineJob(import.meta.url, (env, params: { input: string | string[] }) =>
  env
    .readLines(params.input)
    .flatMap((line) => line.match(/[\p{L}\p{M}]+/gu) ?? [])
    .map((word) => word.toLowerCase())
    .keyBy((word) => word)
    .window(untilEnd())
    .count(),
);
