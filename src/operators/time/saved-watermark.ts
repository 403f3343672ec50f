import type { Context } from '../context.js';
import type { SubtaskPart } from '../saved-state.js';

/** The names of the parts that only say how far time had come. A job may be edited to drop them. */
export const STEP_WATERMARK = 'input watermark';
export const STAMP_WATERMARK = 'watermark';

export function savedWatermark(holder: { watermark: number }, context: Context): SubtaskPart {
  return {
    kind: 'subtask',
    save: () => (Number.isFinite(holder.watermark) ? holder.watermark : undefined),
    restore(saved) {
      // At another parallelism the records are shared out anew, and only the least makes none late.
      const own = saved.length === context.parallelism ? [saved[context.subtaskIndex]] : saved;
      holder.watermark = Math.min(...own.map((value) => (value ?? -Infinity) as number));
    },
  };
}
