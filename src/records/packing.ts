import { DefaultDeserializer, serialize } from 'node:v8';
import { messageOf } from '../core/errors.js';
import { baseOf } from './built-ins.js';
import type { ClassTable } from './classes.js';
import { classNameOf, describePart, type Place, pathOf } from './place.js';
import { fromPortable, type Portable, toPortable } from './portable.js';
import { copyView } from './views.js';

// The codec for rare and large records: a serialiser, plus what it would drop in silence.

/** Node documents this method for subclasses, but its types leave it out. */
const Deserializer = DefaultDeserializer as new (
  bytes: Uint8Array,
) => DefaultDeserializer & { _readHostObject(): ArrayBufferView };

/** Node's own leaves each view inside the buffer that it reads from. */
class ViewCopyingDeserializer extends Deserializer {
  override _readHostObject(): ArrayBufferView {
    const view = super._readHostObject();
    return copyView(view.constructor, view);
  }
}

/** Turns a portable value into bytes that have a buffer to themselves, and back. */
export interface Serialiser {
  write(value: Portable): Buffer;
  read(bytes: Uint8Array): Portable;
}

/** For bytes that stay in this process, as its format changes between versions of Node. */
export const V8: Serialiser = {
  write: serialize,
  read(bytes) {
    const deserializer = new ViewCopyingDeserializer(bytes);
    deserializer.readHeader();
    return deserializer.readValue();
  },
};

/** Serialises a value, or throws an error that names the part that cannot be. */
export function pack(
  value: unknown,
  classes: ClassTable,
  root = 'record',
  serialiser = V8,
): Buffer {
  return serialiser.write(
    toPortable(value, root, { classes, replace: refuse, isSerialised: true }),
  );
}

export function unpack(bytes: Uint8Array, classes: ClassTable, serialiser = V8): unknown {
  try {
    return fromPortable(serialiser.read(bytes), classes);
  } catch (cause) {
    throw new Error(`A serialised value is corrupt: ${messageOf(cause)}`, { cause });
  }
}

function refuse(part: unknown, place: Place): never {
  let subject = describePart(part, place);
  let fix = 'Leave it out, or replace it with plain data.';
  if (part instanceof Promise) {
    subject = `${pathOf(place)} is a Promise`;
    fix = 'Await it in mapAsync first.';
  } else if (part instanceof SharedArrayBuffer) {
    subject = `${pathOf(place)} is a SharedArrayBuffer`;
    fix = "Pass it in the job's params.";
  } else if (typeof part === 'object') {
    fix = baseOf(Object.getPrototypeOf(part))
      ? `Convert it to plain data or, if the class is yours, call env.registerClass(${classNameOf(part!)}).`
      : 'Convert it to plain data: env.registerClass takes no class with private (#) or native state.';
  }
  throw new TypeError(`${subject}, which cannot be copied or cross threads. ${fix}`);
}
