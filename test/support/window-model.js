/** Windows the slow and obvious way, one record at a time, by the rules of Flink's WindowOperator. */
export function modelWindows(input, params, { ownWindowDecides = false } = {}) {
  const { window: kind, size, slide = size, offset = 0, gap } = params;
  const { outOfOrderness = Infinity, allowedLateness = 0 } = params;
  const output = [];
  const late = [];
  let open = [];
  let watermark = -Infinity;
  const isClosed = ({ end }) => end - 1 + allowedLateness <= watermark;
  const fire = ({ key, start, end, values }) =>
    output.push({ key, start, end, values: [...values] });

  function alignedWindows({ key, ts }) {
    const windows = [];
    let start = ts - ((((ts - offset) % slide) + slide) % slide);
    for (; start > ts - size; start -= slide) {
      const known = open.find((other) => other.key === key && other.start === start);
      windows.push(known ?? { key, start, end: start + size, values: [] });
    }
    return windows;
  }

  function sessionWindows({ key, ts }) {
    const own = { key, start: ts, end: ts + gap, values: [] };
    if (ownWindowDecides && isClosed(own)) return [];
    const touching = open.filter((o) => o.key === key && o.start <= own.end && o.end >= own.start);
    open = open.filter((other) => !touching.includes(other));
    for (const { start, end, values } of touching) {
      own.start = Math.min(own.start, start);
      own.end = Math.max(own.end, end);
      own.values.push(...values);
    }
    return [own];
  }

  function advance(to) {
    const due = open.filter(({ end }) => end - 1 > watermark && end - 1 <= to);
    due.sort((a, b) => a.end - b.end).forEach(fire);
    watermark = Math.max(watermark, to);
    open = open.filter((window) => !isClosed(window));
  }

  for (const record of input) {
    const all = kind === 'session' ? sessionWindows(record) : alignedWindows(record);
    const windows = all.filter((window) => !isClosed(window));
    if (windows.length === 0 && record.ts + allowedLateness <= watermark) late.push(record);
    for (const window of windows) {
      if (!open.includes(window)) open.push(window);
      window.values.push(record.value);
      if (window.end - 1 <= watermark) fire(window);
    }
    advance(record.ts - outOfOrderness - 1);
  }
  advance(Infinity);
  return { output, late };
}

/** A window and records for it that drift forward, some far enough behind to be late. */
export function randomCase({ integer, pick }, window = pick(['tumbling', 'sliding', 'session'])) {
  const params = {
    window,
    size: integer(1, 20),
    slide: window === 'sliding' ? integer(1, 12) : undefined,
    offset: integer(-15, 15),
    gap: integer(1, 8),
    outOfOrderness: pick([0, 0, 3, 10, 40]),
    allowedLateness: pick([0, 0, 4, 25]),
  };
  let now = integer(-150, 20);
  const input = Array.from({ length: 150 }, (_, index) => ({
    key: pick(['a', 'b', 'c']),
    ts: (now += pick([0, 1, 1, 2, 9])) - pick([0, 0, integer(0, 6), integer(0, 40)]),
    value: index + 1,
  }));
  return { params, input };
}
