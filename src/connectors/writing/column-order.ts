/** JavaScript lists such keys of an object first, whatever order they were added in. */
const isInteger = (name: string): boolean => /^(?:0|[1-9]\d*)$/.test(name);

/**
 * Puts a record's integer-like fields back beside their neighbours in the header that it most
 * resembles, or last if that header lacks them. The other fields keep the record's order.
 */
export function inHeaderOrder(fields: string[], headers: readonly string[][]): string[] {
  const present = new Set(fields);
  const [closest] = headers
    .map((header) => ({ width: header.length, kept: header.filter((name) => present.has(name)) }))
    .sort((a, b) => b.kept.length - a.kept.length || a.width - b.width);
  if (!closest?.kept.length) return fields;

  // Each other field heads a run of the integers that follow it. The first also takes those before.
  const runs = new Map<string, string[]>();
  let run: string[] = [];
  for (const name of closest.kept) {
    if (!isInteger(name)) runs.set(name, (run = runs.size === 0 ? run : []));
    run.push(name);
  }
  const others = fields.filter((name) => !isInteger(name));
  const placed = others.flatMap((name) => runs.get(name) ?? name);
  return [...new Set([...(runs.size === 0 ? run : []), ...placed, ...fields])];
}
