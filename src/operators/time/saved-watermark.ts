import type { Host } from '../host.js';
import type { SubtaskPart } from '../../state/saved-state.js';

/** The names of the parts that only say how far time had come. A job may be edited to drop them. */
export const INPUT_WATERMARK = 'input watermark';
export const OWN_WATERMARK = 'watermark';

export function savedWatermark(holder: { watermark: number }, host: Host): SubtaskPart {
  return {
    kind: 'subtask',
    save: () => (Number.isFinite(holder.watermark) ? holder.watermark : undefined),
    restore(saved) {
      // At another parallelism the records are shared out anew, and only the least makes none late.
      const own = saved.length === host.parallelism ? [saved[host.subtaskIndex]] : saved;
      holder.watermark = Math.min(...own.map((value) => (value ?? -Infinity) as number));
    },
  };
}
