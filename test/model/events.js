// The model works on events: a key `k`, a time `t` and a value `v`. The job carries each one as a
// record of one of many forms.

export const KEYS = 7;
export const JITTER_MS = 40;

export class Reading {
  constructor({ k, t, v }) {
    Object.assign(this, { k, t, v });
  }
}

/** Event `n` of every source. Times rise, but for the jitter. */
export const eventAt = (n) => ({
  k: (n * n + (n >> 2)) % KEYS,
  t: 100 + n * 10 - ((n * 7) % 5) * (JITTER_MS / 4),
  v: (n * 37) % 1009,
});

export const eventOf = (k, t, value) => ({ k, t, v: value % 10_007 });

export const textOf = ({ k, t, v }) => `${k} ${t} ${v}`;

/** A few records are larger than the smallest ring. */
export function recordOf({ k, t, v }) {
  if (v % 97 === 0) return { k, t, v, text: 'é'.repeat(1500) };
  if (v % 5 === 0) return [k, t, v];
  if (v % 5 === 1) return textOf({ k, t, v });
  if (v % 5 === 2) return new Reading({ k, t, v });
  return v % 5 === 3 ? { k, t, v } : { k, inner: new Map([[t, v]]) };
}

/** Also takes what the sources give: an event's number, a line, or a row of text. */
export function read(record) {
  if (typeof record === 'number') return eventAt(record);
  if (typeof record === 'string') return read(record.split(' '));
  if (record.inner) return read([record.k, ...[...record.inner][0]]);
  const [k, t, v] = Array.isArray(record) ? record : [record.k, record.t, record.v];
  return { k: Number(k), t: Number(t), v: Number(v) };
}

/** Reads a record and then ruins it, which shows in any branch or state that shares it. */
export function consume(record) {
  const event = read(record);
  if (Array.isArray(record)) record[2] = -1;
  else if (record.inner) record.inner.set(event.t, -1);
  else if (typeof record === 'object') record.v = -1;
  return event;
}

export const keyOf = (record) => read(record).k;

export const valueOf = (record) => read(record).v;

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const totalOf = (events) => sum(events.map(({ v }) => v));

/** The lists of the items that share a name, in the order of their first items. */
export function groupsOf(items, nameOf) {
  const groups = new Map();
  for (const item of items) {
    const name = nameOf(item);
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(item);
  }
  return [...groups.values()];
}
