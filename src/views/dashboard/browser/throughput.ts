import type { Sample, Snapshot } from '../snapshot.js';
import { card, html, svg, type View } from './dom.js';
import { duration } from '../../duration.js';
import { compact, share } from './figures.js';

const HEIGHT = 190;
const MARGIN = { left: 48, right: 24, top: 10, bottom: 24 };

/** Records a second over the whole run, for the sources or one chain. */
export function throughput({ chains }: Snapshot): View {
  const names = ['Read by all sources', ...chains.map(({ name }, at) => `${at + 1}. ${name}`)];
  const picker = html('select', '', ...names.map((name) => html('option', '', name)));
  picker.ariaLabel = 'Whose records to chart';
  const frame = html('div', 'chart');
  let history: Sample[] = [];
  const draw = (): void =>
    frame.replaceChildren(chart(history, picker.selectedIndex, frame.clientWidth));
  picker.addEventListener('change', draw);
  addEventListener('resize', draw);
  return {
    element: card('Throughput, in records a second', picker, frame),
    update(snapshot) {
      history = snapshot.history;
      draw();
    },
  };
}

function chart(history: readonly Sample[], series: number, width: number): SVGElement {
  const spans = history.slice(1).map(({ atMs, totals }, at) => {
    const before = history[at];
    const rate = 1000 * share(totals[series] - before.totals[series], atMs - before.atMs);
    return { middle: (before.atMs + atMs) / 2, rate };
  });
  const endMs = Math.max(1, history.at(-1)!.atMs);
  const peak = Math.max(1, ...spans.map(({ rate }) => rate));
  const rateStep = roundStep(peak / 4);
  const top = Math.ceil(peak / rateStep) * rateStep;
  const floor = HEIGHT - MARGIN.bottom;
  const x = (ms: number): number =>
    MARGIN.left + (ms / endMs) * (width - MARGIN.left - MARGIN.right);
  const y = (rate: number): number => floor - (rate / top) * (floor - MARGIN.top);

  const line = [
    [x(0), y(spans[0].rate)],
    ...spans.map(({ middle, rate }) => [x(middle), y(rate)]),
    [x(endMs), y(spans.at(-1)!.rate)],
  ].join(' ');
  return svg(
    'svg',
    { viewBox: `0 0 ${width} ${HEIGHT}`, role: 'img', 'aria-label': `Peak ${compact(peak)}` },
    ...ticks(top, rateStep).flatMap((rate) => [
      svg('line', { x1: x(0), x2: x(endMs), y1: y(rate), y2: y(rate) }),
      svg('text', { x: x(0) - 8, y: y(rate) + 4, 'text-anchor': 'end' }, compact(rate)),
    ]),
    ...ticks(endMs, timeStep((endMs * 110) / Math.max(width, 220))).map((ms) =>
      svg('text', { x: x(ms), y: HEIGHT - 4, 'text-anchor': 'middle' }, ms ? duration(ms) : '0'),
    ),
    svg('polygon', { points: `${x(0)},${floor} ${line} ${x(endMs)},${floor}` }),
    svg('polyline', { points: line }),
  );
}

/** The least of 1, 2, 5, 10, 20, ... that is at least `rough`. */
function roundStep(rough: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, rough)));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= rough)!;
}

function timeStep(roughMs: number): number {
  const unit = [3_600_000, 60_000].find((ms) => roughMs > ms / 2) ?? 1;
  return unit * roundStep(roughMs / unit);
}

function ticks(end: number, step: number): number[] {
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, index) => index * step);
}
