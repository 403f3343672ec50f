import { percent, sum } from '../../../core/numbers.js';
import { duration } from '../../duration.js';
import type { Snapshot } from '../snapshot.js';
import { html, type View } from './dom.js';
import { combined, compact, exact, share } from './figures.js';

const KINDS: Record<string, string> = {
  bottleneck: 'Bottleneck',
  skew: 'Skew',
  'few-keys': 'Few keys',
};

/** The headline figures, the error and the diagnosis. */
export function overview(): View {
  const tiles = html('div', 'tiles');
  const notices = html('div', 'notices');
  let previous = { durationMs: 0, recordsRead: 0 };
  let rate = 0;
  return {
    element: html('div', 'stack', tiles, notices),
    update(snapshot) {
      const { state, durationMs, recordsRead, progress, chains } = snapshot;
      const running = state === 'running';
      const since = running ? previous : { durationMs: 0, recordsRead: 0 };
      if (!running || durationMs - since.durationMs >= 500) {
        rate = 1000 * share(recordsRead - since.recordsRead, durationMs - since.durationMs);
        previous = snapshot;
      }
      const subtasks = chains.flatMap((chain) => chain.subtasks);
      const sent = sum(subtasks.map(({ recordsOut }) => recordsOut));
      const done = progress === undefined ? '' : `${percent(progress)} of the input`;
      tiles.replaceChildren(
        tile('Duration', duration(durationMs), done),
        tile('Records read', exact(recordsRead), `${compact(sent)} sent between subtasks`),
        tile('Records a second', compact(Math.round(rate)), running ? 'now' : 'on average'),
        tile('State', exact(combined(subtasks).stateEntries), 'entries'),
        checkpointTile(snapshot),
      );
      notices.replaceChildren(...noticesOf(snapshot));
    },
  };
}

function tile(label: string, value: string, note: string): HTMLElement {
  const parts = [html('h2', '', label), html('strong', '', value), html('small', '', note)];
  return html('div', 'card tile', ...parts);
}

function checkpointTile({ checkpoints }: Snapshot): HTMLElement {
  if (!checkpoints) return tile('Checkpoints', 'Off', '');
  const { completed, lastId, lastBytes, lastDurationMs, resumedFrom } = checkpoints;
  const notes = [
    completed > 0 && `#${lastId}: ${compact(lastBytes)} bytes in ${duration(lastDurationMs)}`,
    resumedFrom !== undefined && `resumed from #${resumedFrom}`,
  ];
  return tile('Checkpoints', exact(completed), notes.filter(Boolean).join(', '));
}

function noticesOf({ error, state, diagnosis }: Snapshot): HTMLElement[] {
  const notice = (className: string, label: string, ...lines: HTMLElement[]): HTMLElement =>
    html('div', `card notice ${className}`, html('b', '', label), html('div', '', ...lines));
  // Findings with the same cure share a card.
  const findings = [...Map.groupBy(diagnosis, ({ advice }) => advice)].map(([advice, alike]) =>
    notice(
      'finding',
      KINDS[alike[0].kind] ?? alike[0].kind,
      ...alike.map(({ message }) => html('p', '', message)),
      html('p', 'advice', advice),
    ),
  );
  if (error === undefined) return findings;
  const label = state === 'failed' ? 'Failed' : 'Cancelled';
  return [notice('error', label, html('p', '', error)), ...findings];
}
