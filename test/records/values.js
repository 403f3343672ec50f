import { ClassTable } from '#internal/records/classes.js';

export class Point {
  constructor(x, y) {
    Object.assign(this, { x, y });
  }
}
export class Tally extends Map {}
export class HttpError extends Error {}

export const classes = new ClassTable();
for (const type of [Point, Tally, HttpError]) classes.register(type);

const NUMBERS = [0, -0, 1, -1, 0.5, NaN, Infinity, 2 ** 30, 2 ** 30 - 1, -(2 ** 30) - 1, 2 ** 53];
const TEXTS = ['', 'a', 'é', '北京', '\ud83d', 'x\0y', 'sixteen chars ok', 'seventeen chars é'];
const NAMES = ['a', 'b', 'c', '0', '__proto__', 'constructor', '"]; throw 1; //', '名'];

/** Values that have each tripped up some serialiser. */
export function awkwardValues() {
  const cycle = { name: 'loop' };
  cycle.self = [cycle, cycle];
  const holeAndField = Object.assign([], { 0: 1, 2: 3, extra: true });
  return [
    ...NUMBERS,
    ...TEXTS,
    ...[undefined, null, true, false, 0n, -(2n ** 63n), 2n ** 64n, '\udc00'.repeat(40)],
    ...[{}, [], [[]], { a: undefined }, JSON.parse('{"__proto__":{"polluted":1}}'), cycle],
    ...[Object.assign([], { 2: 'holes' }), holeAndField, /(?<n>\d)/.exec('a1'), /x/giu],
    ...[
      Buffer.from('abc'),
      Buffer.alloc(3000, 7),
      new Uint8Array(9).subarray(3),
      new ArrayBuffer(3),
    ],
    ...[new Float64Array([0.5, -0]), new BigInt64Array([-1n]), new DataView(new ArrayBuffer(2))],
    ...[new Date(5), Object.assign(new Date(5), { zone: 'UTC' }), new Set([1, { a: 2 }])],
    ...[new Map([[{ k: 1 }, new Point(1, 2)]]), new Tally([['a', 1]]), Object(1), Object('s')],
    Object.assign(new RangeError('far'), { code: 'E_FAR' }),
    Object.assign(new HttpError('gone'), { status: 410 }),
    Object.assign(Object.create(null), { bare: 1 }),
    new Point(new Point(1, 2), Buffer.from('in a class')),
    { big: 'x'.repeat(5000), point: new Point(1, 2), bytes: Buffer.from('y') },
    Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`field${i}`, i])),
  ];
}

/** Few names and types, so that shapes recur with their fields' types changing. */
export function randomValue(random, depth = 3) {
  const { integer, pick } = random;
  const some = (most) =>
    Array.from({ length: integer(0, most) }, () => randomValue(random, depth - 1));
  const leaves = [
    () => pick(NUMBERS),
    () => integer(-1e3, 1e3),
    () => pick(TEXTS),
    () => pick(TEXTS).repeat(integer(0, 30)) + integer(0, 500),
    () =>
      pick([null, undefined, true, 7n, new Date(integer(0, 9)), Buffer.alloc(integer(0, 99), 1)]),
  ];
  const objects = () => Object.fromEntries(some(3).map((value) => [pick(NAMES), value]));
  const branches = [objects, objects, objects, () => some(4), () => new Point(...some(2))];
  return pick(depth > 0 && integer(0, 3) > 0 ? branches : leaves)();
}
