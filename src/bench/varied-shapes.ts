// Records as real jobs have them, beyond the three shapes that are compared with Flink.
import { digestText, hashText, shapes, word, type Event, type Shape } from './shapes.js';

const MIXED_SHAPES = 20;
const DISTINCT_KEYS = 5_000_000;

/** A shape whose key is a string. */
function shape<T>(
  make: (index: number) => T,
  keyOf: (record: T) => string,
  digest: (record: T) => number,
): Shape<T, string> {
  return { make, keyOf, digest, hashOf: hashText };
}

const withText = (textOf: (index: number) => string) =>
  shape(
    (id) => ({ id, text: textOf(id) }),
    (record) => record.text,
    (record) => record.id + digestText(record.text),
  );

const withUser = (userOf: (index: number) => string): typeof shapes.event => ({
  ...shapes.event,
  make: (id) => ({ id, user: userOf(id), amount: id / 2, ts: 1_700_000_000_000 + id }),
});

/** Slices of one long text, so that few repeat and making one costs little. */
function slices(length: number, firstCode: number, codes: number): (index: number) => string {
  const starts = 100_003;
  let text: string | undefined;
  const letter = (_: unknown, i: number) =>
    String.fromCharCode(firstCode + ((Math.imul(i * i + i, 0x9e3779b1) >>> 8) % codes));
  return (index) => {
    text ??= Array.from({ length: starts + length }, letter).join('');
    return text.slice(index % starts, (index % starts) + length);
  };
}

type Fields = Record<string, string | number>;

/** Compiled, so that V8 sees an object literal, as it would in a job written by hand. */
function literal(fields: string[]): (index: number, text: string) => Fields {
  return new Function('i', 'text', `return { ${fields.join(', ')} }`) as ReturnType<typeof literal>;
}

const VALUES = ['i', 'text', 'i / 2'];
const someFields = (prefix: string, length: number): string[] =>
  Array.from({ length }, (_, n) => `${prefix}${n}: ${VALUES[n % VALUES.length]}`);

function digestFields(record: Fields): number {
  let sum = 0;
  for (const name in record) {
    const value = record[name];
    sum += typeof value === 'string' ? value.length : value * 2;
  }
  return sum | 0;
}

const makeWide = literal(['user: text', ...someFields('field', 29)]);
const makeMixed = Array.from({ length: MIXED_SHAPES }, (_, kind) =>
  literal(['user: text', ...someFields(`kind${kind}_`, 2 + (kind % 4))]),
);
const userOf = (record: Fields) => record.user as string;

export interface Sparse {
  id: number;
  user: string;
  score: number | null;
  coupon?: string;
  retries?: number;
}

function makeSparse(id: number): Sparse {
  const record: Sparse = { id, user: word(id), score: id % 3 === 0 ? null : id / 2 };
  if (id % 5 < 2) record.coupon = word(id + 1);
  if (id % 7 === 0) record.retries = id % 4;
  return record;
}

const arrayKey: Shape<Event, [string, number]> = {
  ...shapes.event,
  keyOf: (event) => [event.user, event.id % 7],
  hashOf: ([user, day]) => (Math.imul(hashText(user), 31) + day) | 0,
};

const variedShapes = {
  tuple: shape(
    (index): [string, number] => [word(index), 1],
    (pair) => pair[0],
    (pair) => digestText(pair[0]) + pair[1],
  ),
  nested: shape(
    (id) => ({ id, user: { name: word(id), age: id % 90 }, position: { x: id / 2, y: id % 1000 } }),
    (record) => record.user.name,
    ({ id, user, position }) =>
      (id + digestText(user.name) + user.age + position.x * 2 + position.y) | 0,
  ),
  optional: shape(
    makeSparse,
    (record) => record.user,
    ({ id, user, score, coupon, retries }) =>
      (id + digestText(user) + (score ?? -1) * 2 + (coupon?.length ?? 0) + (retries ?? -1)) | 0,
  ),
  wide: shape((index) => makeWide(index, word(index)), userOf, digestFields),
  mixed: shape(
    (index) => makeMixed[(index >> 1) % MIXED_SHAPES](index, word(index)),
    userOf,
    digestFields,
  ),
  unique: withText((index) => `request-${index}`),
  chinese: withText(slices(24, 0x4e00, 3000)),
  kilobyte: withText(slices(1024, 0x61, 26)),
  buffer: shape(
    (id) => ({ id, body: Buffer.allocUnsafe(64).fill(id & 0xff) as Uint8Array }),
    (record) => word(record.id),
    ({ id, body }) => id + body.length + body[0] + body[63],
  ),
  arrayKey,
  manyKeys: withUser((index) => `user-${index % DISTINCT_KEYS}`),
  hotKey: withUser((index) => (index % 5 < 2 ? 'hot' : word(index))),
};

export const allShapes = { ...shapes, ...variedShapes };
export type AnyShapeName = keyof typeof allShapes;
