/** Enough for the rings of a few usual jobs. */
const MOST_BYTES = 1 << 26;

// V8 does not count shared memory when it decides to collect garbage, so a process that runs job
// after job would pile up dead rings. The oldest are first.
const spare: SharedArrayBuffer[] = [];

/** Its contents may be those of an earlier run. */
export function takeBuffer(bytes: number): SharedArrayBuffer {
  const at = spare.findIndex(({ byteLength }) => byteLength === bytes);
  return at < 0 ? new SharedArrayBuffer(bytes) : spare.splice(at, 1)[0];
}

/** For a buffer that no thread will touch again. */
export function spareBuffer(buffer: SharedArrayBuffer): void {
  spare.push(buffer);
  while (spare.reduce((sum, { byteLength }) => sum + byteLength, 0) > MOST_BYTES) spare.shift();
}
