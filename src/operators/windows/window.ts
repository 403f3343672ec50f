/** How records are grouped in time. */
export type Window = UntilEnd;

export interface UntilEnd {
  readonly kind: 'untilEnd';
}

/**
 * One window for each key, closed by the end of the input.
 * @example words.keyBy((word) => word).window(untilEnd()).count()
 */
export function untilEnd(): UntilEnd {
  return { kind: 'untilEnd' };
}
