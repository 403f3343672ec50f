import { Gauge } from './board.js';
import type { HostedStep } from './hosted-step.js';

/** Returns a function that leaves a chain's watermark and state size where the caller can read them. */
export function vitalsWriter(steps: readonly HostedStep[], gauges: Float64Array): () => void {
  const contexts = steps.map(({ host }) => host.context);
  const parts = contexts.flatMap(({ savedParts }) => [...savedParts.values()]);
  return () => {
    let entries = 0;
    for (let i = 0; i < parts.length; i++) entries += parts[i].size?.() ?? 0;
    for (let i = 0; i < steps.length; i++) entries += steps[i].step.unsavedEntries?.() ?? 0;
    gauges[Gauge.StateEntries] = entries;
    let watermark = -Infinity;
    for (let i = 0; i < contexts.length; i++)
      watermark = Math.max(watermark, contexts[i].watermark);
    if (!Number.isFinite(watermark)) return;
    gauges[Gauge.Watermark] = watermark;
    gauges[Gauge.HasWatermark] = 1;
  };
}
