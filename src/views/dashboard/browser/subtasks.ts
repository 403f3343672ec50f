import { percent, sum } from '../../../core/numbers.js';
import { duration } from '../../duration.js';
import type { ChainFigures, Snapshot, SubtaskFigures } from '../snapshot.js';
import { card, type Child, html, row, titled, type View } from './dom.js';
import { ACTIVITIES, combined, exact, timeShare } from './figures.js';

/** A job with more subtasks starts with its chains folded. */
const MAX_UNFOLDED = 16;
const MIN_STRIP = 4;
const HEADINGS = [
  'Chain',
  'Time',
  'Busy',
  'Queued',
  'Blocked',
  'Idle',
  'In',
  'Out',
  'State',
  'Watermark',
];
/** An earlier time is more likely a count than a date. */
const FIRST_DATE = Date.UTC(1980, 0);

/** A row for each chain, which unfolds into a row for each subtask. */
export function subtaskTable({ chains }: Snapshot): View {
  const unfolded = sum(chains.map(({ subtasks }) => subtasks.length)) <= MAX_UNFOLDED;
  const groups = chains.map((chain, index) => chainRows(chain, index, unfolded));
  const head = html('thead', '', row('th', HEADINGS));
  const table = html('table', 'subtasks', head, ...groups.map(({ element }) => element));
  const keys = ACTIVITIES.map((name) => html('span', 'key', html('i', name), name));
  return {
    element: card('Subtasks', html('div', '', ...keys), html('div', 'scroll', table)),
    update: (snapshot) => groups.forEach((group, index) => group.update(snapshot.chains[index])),
  };
}

function chainRows(chain: ChainFigures, index: number, unfolded: boolean): View<ChainFigures> {
  let { subtasks } = chain;
  const label = titled(chain.name, html('span', 'name', `${index + 1}. ${chain.name}`));
  const toggle = html('button', '', label, html('span', 'pill', `×${subtasks.length}`));
  const nameCell = html('td', '', toggle);
  const summary = html('tr', 'chain', nameCell);
  const element = html('tbody', '', summary);

  function draw(): void {
    toggle.ariaExpanded = `${unfolded}`;
    // The button stays in place, and so keeps the focus.
    while (nameCell.nextSibling) nameCell.nextSibling.remove();
    while (summary.nextSibling) summary.nextSibling.remove();
    const all = combined(subtasks);
    const bars = subtasks.map((subtask, at) => timeBar(subtask, `Subtask ${at}`, 'upright'));
    const time =
      bars.length < MIN_STRIP ? timeBar(all, 'In all', 'flat') : html('div', 'strip', ...bars);
    const cells = [time, ...figureCells(all)];
    summary.append(...cells.map((cell) => html('td', '', cell)));
    if (!unfolded) return;
    element.append(
      ...subtasks.map((subtask, at) =>
        row(
          'td',
          [`Subtask ${at}`, timeBar(subtask, `Subtask ${at}`, 'flat'), ...figureCells(subtask)],
          'subtask',
        ),
      ),
    );
  }

  toggle.addEventListener('click', () => {
    unfolded = !unfolded;
    draw();
  });
  return {
    element,
    update(figures) {
      subtasks = figures.subtasks;
      draw();
    },
  };
}

function timeBar(subtask: SubtaskFigures, label: string, className: string): HTMLElement {
  const parts = ACTIVITIES.map((activity) => {
    const part = html('i', activity);
    part.style.flexGrow = `${timeShare(subtask, activity)}`;
    return part;
  });
  const times = ACTIVITIES.map((activity) => `${activity} ${duration(subtask[`${activity}Ms`])}`);
  return titled(`${label}: ${times.join(', ')}`, html('div', `bar ${className}`, ...parts));
}

function figureCells(figures: SubtaskFigures): Child[] {
  return [
    ...ACTIVITIES.map((activity) => percent(timeShare(figures, activity))),
    ...[figures.recordsIn, figures.recordsOut, figures.stateEntries].map((count) => exact(count)),
    watermarkText(figures.watermark),
  ];
}

function watermarkText(watermark: SubtaskFigures['watermark']): string {
  if (watermark === undefined) return '–';
  if (watermark === 'end') return 'end of input';
  const date = new Date(watermark);
  return date.getTime() >= FIRST_DATE ? date.toISOString() : exact(watermark);
}
