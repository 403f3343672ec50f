import { sum } from '../../../core/numbers.js';
import type { EdgeFigures, Snapshot } from '../snapshot.js';
import { card, html, row, titled, type View } from './dom.js';
import { exact, share } from './figures.js';

type Matrix = EdgeFigures['records'];

/** A larger edge is drawn as a picture, with its table folded below. */
const MAX_TABLE_SIDE = 8;
const MAX_NARROW_COLUMNS = 4;
const HINT = 'Point at a cell for its count';

/** For each edge, the records sent from every subtask to every other. */
export function heatMaps({ edges }: Snapshot): View {
  const maps = edges.map(heatMap);
  const body =
    edges.length > 0
      ? html('div', 'edges', ...maps.map(({ element }) => element))
      : html('p', 'muted', 'The job is one chain, so no record passes between subtasks.');
  return {
    element: card('Records between subtasks', 'Rows send, columns receive', body),
    update: (snapshot) => maps.forEach((map, index) => map.update(snapshot.edges[index].records)),
  };
}

function heatMap({ from, to, strategy, records: first }: EdgeFigures): View<Matrix> {
  const small = Math.max(first.length, first[0].length) <= MAX_TABLE_SIDE;
  const wide = small && first[0].length > MAX_NARROW_COLUMNS;
  const body = small ? countTable() : picture(first);
  const total = html('span', 'muted');
  const end = (word: string, name: string): HTMLElement =>
    titled(name, html('div', 'name', html('span', 'muted end', word), name));
  const summary = html('div', 'spread', html('span', 'pill', strategy), total);
  const caption = html('figcaption', '', summary, end('from', from), end('to', to));
  return {
    element: html('figure', wide ? 'edge wide' : 'edge', caption, body.element),
    update(records) {
      total.textContent = `${exact(sum(records.map(sum)))} records`;
      body.update(records);
    },
  };
}

/** How strongly to colour a count, from 0 to 1. */
function heatScale(records: Matrix): (count: number) => number {
  const most = Math.max(...records.map((counts) => Math.max(...counts.map((count) => count ?? 0))));
  return (count) => (count > 0 ? 0.08 + 0.92 * share(count, most) : 0);
}

function countTable(): View<Matrix> {
  const table = html('table', 'heat');
  return {
    element: html('div', 'scroll', table),
    update(records) {
      const heatOf = heatScale(records);
      const cell = (count: number | null): HTMLElement => {
        if (count === null) return titled('No channel', html('td', 'unwired'));
        const element = html('td', heatOf(count) > 0.7 ? 'hot' : '', exact(count));
        element.style.setProperty('--heat', `${heatOf(count)}`);
        return element;
      };
      const rows = records.map((counts, sender) =>
        html('tr', '', html('th', '', `${sender}`), ...counts.map(cell)),
      );
      const totals = records[0].map((_, at) => exact(sum(records.map((counts) => counts[at]))));
      table.replaceChildren(
        html('thead', '', row('th', ['', ...records[0].map((_, at) => `${at}`)])),
        html('tbody', '', ...rows),
        html('tfoot', '', row('th', ['all', ...totals])),
      );
    },
  };
}

/** A canvas, since a wide job has tens of thousands of channels. */
function picture(records: Matrix): View<Matrix> {
  const [senders, receivers] = [records.length, records[0].length];
  const canvas = html('canvas');
  canvas.width = receivers;
  canvas.height = senders;
  canvas.style.height = `${Math.min(senders * 24, 192)}px`;
  const readout = html('div', 'muted readout', HINT);
  const table = countTable();
  const details = html('details', '', html('summary', '', 'All counts'), table.element);

  canvas.addEventListener('pointermove', ({ offsetX, offsetY }) => {
    const sender = Math.floor((offsetY / canvas.clientHeight) * senders);
    const receiver = Math.floor((offsetX / canvas.clientWidth) * receivers);
    const count = records[sender]?.[receiver];
    if (count === undefined) return;
    const text = count === null ? 'no channel' : `${exact(count)} records`;
    readout.textContent = `${sender} → ${receiver}: ${text}`;
  });
  canvas.addEventListener('pointerleave', () => (readout.textContent = HINT));
  details.addEventListener('toggle', () => table.update(records));

  return {
    element: html('div', '', canvas, readout, details),
    update(latest) {
      records = latest;
      const heatOf = heatScale(records);
      const context = canvas.getContext('2d')!;
      context.clearRect(0, 0, receivers, senders);
      context.fillStyle = getComputedStyle(canvas).color;
      records.forEach((counts, sender) =>
        counts.forEach((count, receiver) => {
          context.globalAlpha = heatOf(count ?? 0);
          context.fillRect(receiver, sender, 1, 1);
        }),
      );
      if (details.open) table.update(records);
    },
  };
}
