/** Where in a value a part was found. */
export interface Place {
  readonly parent: Place | undefined;
  /** Without a parent, what messages call the whole value. */
  readonly key: PropertyKey;
  /** For a part of a Map or Set. */
  readonly among?: 'keys' | 'values';
}

/** As in `record.items[2].price`. */
export function pathOf(place: Place): string {
  let path = '';
  for (; place.parent !== undefined; place = place.parent) path = stepTo(place) + path;
  return String(place.key) + path;
}

/** As in `record.total is an instance of Money`. */
export function describePart(part: unknown, place: Place): string {
  const what =
    typeof part === 'object' ? `an instance of ${classNameOf(part!)}` : `a ${typeof part}`;
  return `${pathOf(place)} is ${what}`;
}

export function classNameOf(value: object): string {
  const { constructor, [Symbol.toStringTag]: tag } = Object.getPrototypeOf(value) ?? {};
  return constructor?.name || tag || 'an unnamed class';
}

function stepTo({ key, among }: Place): string {
  if (among !== undefined) return `.${among}()[${String(key)}]`;
  if (typeof key !== 'string' || /^\d+$/.test(key)) return `[${String(key)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}
