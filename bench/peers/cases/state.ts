// Windows, keyed state, joins and broadcast state against Flink, and how their cost grows.
import { defineCase, type Group } from '../case.js';
import { USERS } from '../sides/state-events.js';
import { flink, inputOf, millrace, type JobName } from '../sides/state.js';

const againstFlink = (job: JobName, size: number, windowMs = 0, atLeast = 2.5) =>
  defineCase({
    name: job,
    unit: 'M records/s',
    size,
    prepare: (records) => inputOf(job, { records, users: USERS, windowMs }),
    sides: { millrace, flink },
    targets: [{ against: 'flink', atLeast }],
  });

/** Millrace against itself with a tenth of the users, or of the window. */
const tenfold = (name: string, job: JobName, grown: 'users' | 'windowMs', windowMs: number) =>
  defineCase({
    name,
    unit: 'M records/s',
    size: 12_000_000,
    prepare(records) {
      const base = { records, users: USERS, windowMs };
      return {
        small: inputOf(job, base),
        large: inputOf(job, { ...base, [grown]: base[grown] * 10 }),
      };
    },
    sides: { millrace: ({ large }) => millrace(large), 'a-tenth': ({ small }) => millrace(small) },
    targets: [{ against: 'a-tenth', atLeast: 0.5 }],
  });

export const state: Group = {
  name: 'state',
  cases: [
    againstFlink('tumbling', 12_000_000, 10_000, 5),
    againstFlink('tumbling-stamped', 12_000_000, 1_000_000, 5),
    againstFlink('sliding', 6_000_000, 10_000),
    againstFlink('sessions', 4_000_000),
    againstFlink('process', 8_000_000, 1000),
    againstFlink('window-join', 4_000_000, 400),
    againstFlink('interval-join', 3_000_000),
    againstFlink('broadcast', 12_000_000),
    tenfold('10x-keys', 'tumbling', 'users', 10_000),
    tenfold('10x-window/sum', 'tumbling', 'windowMs', 10_000),
    tenfold('10x-window/process', 'buffered', 'windowMs', 1000),
  ],
};
