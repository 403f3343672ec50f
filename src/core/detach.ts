/** V8 copies substrings shorter than this; longer ones point into their parent. */
export const SHORTEST_SLICE = 13;

/** An equal string that keeps no larger string alive. For strings that are stored. */
export function detach(text: string): string {
  return text.length < SHORTEST_SLICE ? text : [text.slice(0, 1), text.slice(1)].join('');
}
