import { percent, sum } from '../../../core/numbers.js';
import { card, html, type View } from './dom.js';
import { combined, compact, timeShare } from './figures.js';

/** A picture that would have to shrink more than this to fit scrolls instead. */
const SMALLEST_SCALE = 0.7;

/** The plan's picture, which comes with the page, with the figures written into it. */
export function graph(): View {
  const frame = document.getElementById('graph')!;
  const hint = html('span', '', 'Scroll for the rest');
  const fullWidth = Number(frame.firstElementChild!.getAttribute('width'));
  const fit = (): void => {
    frame.classList.toggle('fitted', fullWidth * SMALLEST_SCALE <= frame.clientWidth);
    hint.hidden =
      frame.scrollWidth <= frame.clientWidth && frame.scrollHeight <= frame.clientHeight;
  };
  addEventListener('resize', fit);
  const write = (part: string, text: string): void => {
    frame.querySelector(`${part} [data-live]`)!.textContent = text;
  };
  return {
    element: card('Graph', hint, frame),
    update({ chains, edges }) {
      fit();
      chains.forEach(({ subtasks }, index) => {
        const all = combined(subtasks);
        const busy = percent(timeShare(all, 'busy'));
        write(`[data-chain="${index}"]`, `${compact(all.recordsIn)} in · ${busy} busy`);
      });
      edges.forEach(({ records }, index) =>
        write(`[data-edge="${index}"]`, `${compact(sum(records.map(sum)))} sent`),
      );
    },
  };
}
