/**
 * Memory whose pages cost nothing until they are used, for large tables that usually stay almost
 * empty. Those of hundreds of finished runs may be waiting for a garbage collection.
 *
 * Give every view of it a length. One without is a slower kind of array, and slows code that sees both.
 */
export function sparseBuffer(bytes: number): SharedArrayBuffer {
  // V8 maps fresh pages for a buffer that has a maximum. Others come from calloc, which writes zeros to them.
  return new SharedArrayBuffer(bytes, { maxByteLength: bytes });
}
