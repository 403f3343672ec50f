import type { Key } from '../core/key.js';
import { hashKey } from '../partitioning/key-hash.js';
import type { Shape } from './shapes.js';
import { allShapes, type AnyShapeName } from './varied-shapes.js';

/** The user's records, which are sent over and over. */
export interface Sample {
  name: string;
  records: Record<string, unknown>[];
  /** The field that holds a record's key. */
  key: string;
}

/** Which records are sent. It is plain data, so that it can be a job's params. */
export interface Workload {
  shape: AnyShapeName | Sample;
  /** The share of records, 0 to 1, that are replaced by the first one, which makes its key hot. */
  skew?: number;
}

export function shapeOf({ shape, skew = 0 }: Workload): Shape {
  const plain: Shape = typeof shape === 'string' ? allShapes[shape] : sampleShape(shape);
  if (skew === 0) return plain;
  const { make } = plain;
  const hotBelow = skew * 2 ** 32;
  // Steps of the golden ratio spread the hot records evenly, over time and over the senders.
  const isHot = (index: number): boolean => Math.imul(index, 0x9e3779b1) >>> 0 < hotBelow;
  return { ...plain, make: (index) => make(isHot(index) ? 0 : index) };
}

function sampleShape({ records, key }: Sample): Shape<Record<string, unknown>> {
  return {
    make: (index) => records[index % records.length],
    keyOf: (record) => record[key] as Key,
    hashOf: (value) => hashKey(value),
    // Walking every field of an unknown record would cost about as much as sending it.
    digest: (record) => hashKey(record[key]),
  };
}
