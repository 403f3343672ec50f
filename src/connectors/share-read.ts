/** A source's progress, from 0 to 1. An input of unknown or endless size has none. */
export function shareRead(read: number, size = Infinity): number | undefined {
  if (size === Infinity) return undefined;
  return read >= size ? 1 : read / size;
}
