import type { Snapshot } from '../snapshot.js';
import { card, html, row, type View } from './dom.js';
import { exact } from './figures.js';
import { graph } from './graph.js';
import { heatMaps } from './heat-map.js';
import { overview } from './overview.js';
import { subtaskTable } from './subtasks.js';
import { throughput } from './throughput.js';

const first = JSON.parse(document.getElementById('snapshot')!.textContent!) as Snapshot;
const status = html('span');
status.role = 'status';
const progress = html('progress');
const views = [overview, graph, throughput, subtaskTable, heatMaps, counters].map((view) =>
  view(first),
);

document.title = `${first.name} · Millrace`;
document.body.prepend(
  html(
    'header',
    'top',
    html('b', '', 'Millrace'),
    html('h1', 'name', first.name),
    status,
    progress,
  ),
  html('main', 'stack', ...views.map(({ element }) => element)),
);
show(first);
if (first.state === 'running') follow();

function show(snapshot: Snapshot): void {
  showState(snapshot.state);
  progress.hidden = snapshot.state !== 'running' || snapshot.progress === undefined;
  progress.value = snapshot.progress ?? 0;
  for (const view of views) view.update(snapshot);
}

function showState(state: string): void {
  if (status.textContent === state) return;
  status.className = `pill state ${state}`;
  status.textContent = state;
}

function follow(): void {
  const events = new EventSource('events');
  events.addEventListener('message', ({ data }) => {
    const snapshot = JSON.parse(data) as Snapshot;
    if (snapshot.state !== 'running') events.close();
    show(snapshot);
  });
  // No retry: whatever has the port next is another job.
  events.addEventListener('error', () => {
    events.close();
    showState('disconnected');
  });
}

function counters(): View {
  const table = html('table', 'counters');
  const element = card('Counters', '', table);
  return {
    element,
    update(snapshot) {
      const entries = Object.entries(snapshot.counters);
      element.hidden = entries.length === 0;
      table.replaceChildren(...entries.map(([name, value]) => row('td', [name, exact(value)])));
    },
  };
}
