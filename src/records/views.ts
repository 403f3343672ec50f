import type { Base } from './built-ins.js';

/** The same memory as `view`, byte by byte. */
export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** A view of class `base` on the same memory as `view`, without any fields that `view` has. */
export function viewAs(base: Base, view: ArrayBufferView): ArrayBufferView {
  const { buffer, byteOffset, byteLength } = view;
  if (base === Buffer) return Buffer.from(buffer, byteOffset, byteLength);
  const type = base as Uint8ArrayConstructor;
  return new type(buffer as ArrayBuffer, byteOffset, byteLength / (type.BYTES_PER_ELEMENT ?? 1));
}

/** A view of class `base` whose buffer holds a copy of these bytes, and nothing else. */
export function copyView(base: Base, view: ArrayBufferView): ArrayBufferView {
  return viewAs(base, bytesOf(view).slice());
}
