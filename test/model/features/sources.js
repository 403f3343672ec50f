import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { range } from '../../support/jobs.js';
import { blockFor } from '../../support/latch.js';
import { eventAt, recordOf, textOf } from '../events.js';

/** More than any `take` asks for. */
const ENDLESS_EVENTS = 600;
/** Makes a few hundred records fill several blocks of a file. */
const PADDING = 'x'.repeat(60);

const BIG = 2n ** 62n;

const countOf = ({ integer, next }) => (next() < 0.05 ? integer(0, 2) : integer(100, 600));
const recordAt = (n) => recordOf(eventAt(n));

const model = (_, { count, width, endless }) => ({
  events: range(endless ? ENDLESS_EVENTS : count).map(eventAt),
  ordered: width === 1,
  orderable: true,
  rising: true,
  endless,
});

const single = { model, choose: (random) => ({ count: countOf(random), width: 1 }) };

/** A source that writes `files` before the first run, and reads them with `method`. */
function reader(method, textFor, options) {
  return {
    model,
    choose: (random) => ({
      count: Math.max(3, countOf(random)),
      files: random.integer(1, 3),
      gzip: random.next() < 0.25,
      encoding: random.pick([undefined, undefined, 'utf8', 'utf16le']),
    }),
    prepare({ count, files, gzip, encoding }, folder) {
      mkdirSync(folder);
      for (const file of range(files)) {
        const [from, to] = [file, file + 1].map((at) => Math.floor((count * at) / files));
        const text = textFor(range(to - from, from).map(eventAt));
        const bytes = Buffer.from(encoding ? `\ufeff${text}` : text, encoding);
        // The zeros make a file big enough for the subtasks to share its unpacking.
        const zeros = Buffer.alloc((count % 2) * 300_000);
        const members = [gzipSync(bytes.subarray(0, 999)), zeros, gzipSync(bytes.subarray(999))];
        writeFileSync(
          join(folder, gzip ? `${file}.gz` : `${file}`),
          gzip ? Buffer.concat(members) : bytes,
        );
      }
    },
    build: (_, __, { env, folder, sized }) => sized(env[method](folder, options)),
  };
}

const lines = (toLine) => (events) =>
  events.map((event, index) => `${toLine(event, index)}\n`).join('');
const padded = (event) => ({ ...event, padding: PADDING });

/** The ways in which a function may keep its position. Each gives what to do around a `yield`. */
const POSITIONS = {
  before: (offset) => ({ from: offset.get(), before: (n) => offset.set(n) }),
  after: (offset) => ({ from: offset.get(), after: (n) => offset.set(n) }),
  'at the start, and after'(offset) {
    offset.set(offset.get() ?? 0);
    return POSITIONS.after(offset);
  },
  'in one object'(offset) {
    const position = offset.get() ?? {};
    return { from: position.next, before: (next) => offset.set(Object.assign(position, { next })) };
  },
};

function* produce(ctx, { count, endless, position }, tick) {
  const { from = 0, before, after } = POSITIONS[position](ctx.subtaskState('offset'));
  for (let n = from; endless || n < count; n++) {
    tick();
    if (endless) blockFor(0.05);
    before?.(n + 1);
    yield recordAt(n);
    after?.(n + 1);
  }
}

/** Waits now and then, both between setting a position and yielding, and after yielding. */
async function* paced(records) {
  let n = 0;
  for (const record of records) {
    if (n++ % 3 === 0) await (n % 64 === 1 ? sleep(1) : setImmediate());
    yield record;
    if (n % 5 === 0) await setImmediate();
  }
}

export const sources = {
  fromSequence: {
    model,
    choose: (random) => ({ count: Math.max(1, countOf(random)) }),
    build: (_, { count }, { env, sized }) => sized(env.fromSequence(0, count - 1)),
  },
  generate: {
    model,
    choose: (random) => ({ count: countOf(random), endless: random.next() < 0.25 }),
    build: (_, { count, endless }, { env, sized, tick }) =>
      sized(
        env.generate(endless ? Infinity : count, (n) => {
          tick();
          if (endless) blockFor(0.05);
          return recordAt(n);
        }),
      ),
  },
  'generate with state': {
    ...single,
    build: (_, { count }, { env, sized, tick }) =>
      sized(
        env.generate(count, (_index, ctx) => {
          tick();
          const made = ctx.subtaskState('made');
          made.set((made.get() ?? 0) + 1);
          return recordAt(made.get() - 1);
        }),
      ),
  },
  fromCollection: {
    ...single,
    build: (_, { count }, { env }) => env.fromCollection(range(count).map(recordAt)),
  },
  fromInput: {
    ...single,
    input({ count }, { checkpoints }) {
      const records = range(count).map(recordAt);
      return checkpoints ? records : paced(records);
    },
    build: (_, __, { env, name }) => env.fromInput(name, { bounded: true }),
  },
  fromSource: {
    choose: (random) => ({
      count: countOf(random),
      width: random.pick([1, 1, 1, 2]),
      endless: random.next() < 0.25,
      isAsync: random.next() < 0.75,
      position: random.pick(Object.keys(POSITIONS)),
    }),
    model(_, node) {
      const one = model(_, node);
      const events = range(node.width).flatMap(() => one.events);
      return { ...one, events, orderable: node.width === 1 };
    },
    build(_, node, { env, sized, tick }) {
      const records = (ctx) => produce(ctx, node, tick);
      const source = node.isAsync ? (ctx) => paced(records(ctx)) : records;
      return sized(env.fromSource(source, { bounded: !node.endless }));
    },
  },
  readLines: reader(
    'readLines',
    lines((event) => `${textOf(event)} ${PADDING}`),
  ),
  readJsonLines: reader(
    'readJsonLines',
    lines((event) => JSON.stringify(padded(event))),
  ),
  readJsonArray: reader('readJsonArray', (events) => JSON.stringify(events.map(padded))),
  readCsv: reader(
    'readCsv',
    (events) => `k,t,v,padding\n${lines((event) => Object.values(padded(event)).join())(events)}`,
  ),
  'readJsonArray in an object': reader(
    'readJsonArray',
    (events) => {
      const items = events.map((event) =>
        JSON.stringify(padded(event)).replace('{', `{"id":${BIG + BigInt(event.v)},`),
      );
      return `{"page":[1],"items":[${items}],"next":{}}`;
    },
    { at: 'items', parse: ({ k, t, id }) => ({ k, t, v: Number(id - BIG) }) },
  ),
  'readCsv of joined files': reader(
    'readCsv',
    lines(
      (event, index) =>
        `${index % 30 ? '' : 'k, t, v, note\n'}${Object.values(event).join(', ')}, "${PADDING}\\"\n"`,
    ),
    { escape: '\\', schema: { v: 'integer', t: 'number', k: 'string' } },
  ),
  listFiles: {
    model,
    choose: ({ integer }) => ({ count: integer(1, 60), width: 1 }),
    prepare({ count }, folder) {
      mkdirSync(folder);
      for (const n of range(count)) writeFileSync(join(folder, String(n).padStart(3, '0')), '');
    },
    build: (_, __, { env, folder, sized }) =>
      sized(env.listFiles(folder).map((path) => Number(basename(path)))),
  },
};
