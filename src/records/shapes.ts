import { compile } from '../core/specialise.js';
import { isPlainList } from './arrays.js';
import { holdsOwnMethod } from './built-ins.js';
import { defineField, showsAllFields } from './fields.js';
import { intern } from './text.js';

/** The prototype and field names, in order, that a family of objects shares. A tuple's names are its indexes. */
export interface Shape {
  readonly prototype: object;
  readonly names: readonly string[];
}

const MAX_SHAPES = 256;
export const MAX_FIELDS = 128;
const LONGEST_TUPLE = 8;
const MAX_NODES = 16_384;
/** Objects used as maps rarely repeat their keys, and should not use up the shapes. */
const SIGHTINGS_TO_LEARN = 8;

class Node<Code> {
  /** Most nodes have one child, which needs no Map. */
  firstName: string | undefined = undefined;
  first: Node<Code> | undefined = undefined;
  others: Map<string, Node<Code>> | undefined = undefined;
  sightings = 0;
  code: Code | undefined = undefined;
}

/** Learns the shapes that recur and keeps the code compiled for each. Bounded. */
export class ShapeTable<Code> {
  readonly #learn: (shape: Shape, sample: object) => Code;
  readonly #learned: [Shape, Code][] = [];
  readonly #roots = new Map<object, Node<Code>>();
  #plainRoot = new Node<Code>();
  /** By length. */
  readonly #tuples: Node<Code>[] = [];
  #nodeCount = 0;
  #learning = 0;

  constructor(learn: (shape: Shape, sample: object) => Code) {
    this.#learn = learn;
  }

  /** The code for this object's shape, if it has any. With `now`, a new shape is learned at once. */
  find(value: object, prototype: object, now = false): Code | undefined {
    if (this.#nodeCount > MAX_NODES + this.#learned.length * MAX_FIELDS) this.#forgetUnlearned();
    const canLearn = this.#learned.length + this.#learning < MAX_SHAPES;
    let node: Node<Code> | undefined = this.#root(prototype);
    let fieldCount = 0;
    for (const name in value) {
      node = this.#child(node, name, canLearn);
      if (node === undefined || ++fieldCount > MAX_FIELDS) return undefined;
    }
    if (node.code !== undefined || !canLearn || node.sightings < 0) return node.code;
    if (++node.sightings < SIGHTINGS_TO_LEARN && !now) return undefined;

    // A shape that contains itself finds no code while it is being learned.
    node.sightings = -1;
    const shape = { prototype, names: Object.keys(value) };
    if (shape.names.length !== fieldCount || !isOrdinary(value)) return undefined;
    this.#learning++;
    node.code = this.#learn(shape, value);
    this.#learning--;
    this.#learned.push([shape, node.code]);
    return node.code;
  }

  /** As `find`, for a record that is an array with no named fields. */
  findTuple(array: readonly unknown[]): Code | undefined {
    if (array.length === 0 || array.length > LONGEST_TUPLE || array.includes(undefined))
      return undefined;
    const node = (this.#tuples[array.length] ??= new Node());
    if (node.code !== undefined || node.sightings < 0) return node.code;
    if (!isPlainList(array)) node.sightings = -1;
    else if (++node.sightings === SIGHTINGS_TO_LEARN)
      node.code = this.#learn({ prototype: Array.prototype, names: Object.keys(array) }, array);
    return node.code;
  }

  /**
   * For an object that `find` has no code for. If it is more than its enumerable fields, its shape
   * is never learned, because compiled code would not notice the next such object.
   */
  checkOrdinary(value: object, prototype: object | null): boolean {
    if (isOrdinary(value)) return true;
    if (prototype === null) return false;
    let node: Node<Code> | undefined = this.#root(prototype);
    for (const name in value) node &&= this.#child(node, name, false);
    if (node !== undefined) node.sightings = -1;
    return false;
  }

  #root(prototype: object): Node<Code> {
    if (prototype === Object.prototype) return this.#plainRoot;
    let root = this.#roots.get(prototype);
    if (root === undefined) {
      this.#roots.set(prototype, (root = new Node()));
      this.#nodeCount++;
    }
    return root;
  }

  #child(node: Node<Code>, name: string, create: boolean): Node<Code> | undefined {
    if (node.first !== undefined && node.firstName === name) return node.first;
    let child = node.others?.get(name);
    if (child !== undefined || !create) return child;
    child = new Node();
    this.#nodeCount++;
    if (node.first === undefined) [node.firstName, node.first] = [name, child];
    else (node.others ??= new Map()).set(name, child);
    return child;
  }

  #forgetUnlearned(): void {
    this.#roots.clear();
    this.#plainRoot = new Node();
    this.#nodeCount = 0;
    for (const [shape, code] of this.#learned) {
      let node = this.#root(shape.prototype);
      for (const name of shape.names) node = this.#child(node, name, true)!;
      node.code = code;
    }
  }
}

function isOrdinary(value: object): boolean {
  return showsAllFields(value) && !holdsOwnMethod(value);
}

/** Field names reach generated code as the values of `k0`, `k1`, ..., never as source text. */
export function shapeBindings({ prototype, names }: Shape): Record<string, unknown> {
  const interned = names.map((name, index) =>
    prototype === Array.prototype ? index : intern(name),
  );
  const fields = Object.fromEntries(interned.map((name, index) => [`k${index}`, name]));
  return { prototype, names: interned, ...fields };
}

/** Statements that run `mismatch` unless the object `v` has the shape. */
export function shapeGuard({ prototype, names }: Shape, mismatch: string): string {
  if (prototype === Array.prototype) return tupleGuard(names.length, mismatch);
  // Comparing with constants needs no load and no check of the names' type.
  const expected =
    names.length > 8
      ? 'names[count]'
      : `(${names.map((_, i) => `count === ${i} ? k${i} : `).join('')}'')`;
  // Reading a field first tells the optimiser the object's class, which makes the next test free.
  return `
    ${names.length > 0 ? 'v[k0];' : ''}
    if (Object.getPrototypeOf(v) !== prototype) ${mismatch};
    let count = 0;
    for (const name in v) { if (count === ${names.length} || name !== ${expected}) ${mismatch}; count++; }
    if (count !== ${names.length}) ${mismatch};`;
}

/**
 * To look for an array's named fields, V8 first makes a string of each index. Taking the items out
 * meanwhile is four times as fast.
 */
function tupleGuard(length: number, mismatch: string): string {
  const each = (code: (i: number) => string, separator = ' '): string =>
    Array.from({ length }, (_, i) => code(i)).join(separator);
  return `
    if (!Array.isArray(v) || v.length !== ${length} || Object.getPrototypeOf(v) !== prototype) ${mismatch};
    if (v.pop !== prototype.pop || v.push !== prototype.push) ${mismatch};
    const ${each((i) => `item${i} = v[${i}]`, ', ')};
    if (${each((i) => `item${i} === undefined`, ' || ')} || !Object.isExtensible(v)) ${mismatch};
    let isPlain = true;
    try {
      ${each(() => 'v.pop();')}
      for (const name in v) isPlain = false;
      v.push(${each((i) => `item${i}`, ', ')});
    } catch {
      isPlain = false;
      ${each((i) => `if (!(${i} in v)) v[${i}] = item${i};`)}
    }
    if (!isPlain) ${mismatch};`;
}

/**
 * A constructor that takes this shape's fields in order. It is as fast as an object literal, which
 * would need the names as source text, and small enough to be inlined.
 */
export function shapeConstructor(shape: Shape): new (...fields: unknown[]) => object {
  if (shape.prototype === Array.prototype)
    return compile(`function (${fieldList(shape)}) { return [${fieldList(shape)}]; }`);
  const stores = shape.names.map((name, i) =>
    name in shape.prototype ? `defineField(this, k${i}, f${i});` : `this[k${i}] = f${i};`,
  );
  const constructor = compile<{ new (): object; prototype: object }>(
    `function (${fieldList(shape)}) { ${stores.join('\n')} }`,
    { ...shapeBindings(shape), defineField },
  );
  constructor.prototype = shape.prototype;
  return constructor;
}

/** `f0, f1, ...`: what generated code calls the values of the fields. */
export function fieldList({ names }: Shape): string {
  return names.map((_, i) => `f${i}`).join();
}
