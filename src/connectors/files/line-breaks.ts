/** A line ends at LF, CRLF or a lone CR, as in `node:readline` and Flink. */
const LF = 0x0a;
const CR = 0x0d;

/** The `LastBoundary` of formats that have a record on each line. */
export function lastLineEnd(bytes: Buffer): number {
  // A CR in the last byte may be the first half of a CRLF.
  return bytes.lastIndexOf(LF) + 1 || bytes.subarray(0, -1).lastIndexOf(CR) + 1;
}

/** Yields the position after each line break. For finding line numbers, not for the hot path. */
export function* lineEnds(bytes: Buffer): Generator<number> {
  let lf = bytes.indexOf(LF);
  let cr = bytes.indexOf(CR);
  while (lf >= 0 || cr >= 0) {
    if (cr >= 0 && (lf < 0 || cr < lf)) {
      if (lf !== cr + 1) yield cr + 1;
      cr = bytes.indexOf(CR, cr + 1);
    } else {
      yield lf + 1;
      lf = bytes.indexOf(LF, lf + 1);
    }
  }
}
