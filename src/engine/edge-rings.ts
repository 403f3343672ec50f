import { allocateRings, type RingSpec } from '../channels/ring-layout.js';
import { chainOf, type Plan, type PlanEdge } from '../graph/plan.js';
import { KEY_SAMPLE_BYTES } from '../partitioning/key-sample.js';
import type { EdgeEnd, SubtaskSpec } from '../workers/protocol.js';
import { spareBuffer, takeBuffer } from './spare-buffers.js';

/** An edge's rings share this much, so that wide jobs stay small. */
const EDGE_BUDGET_BYTES = 1 << 24;
const SMALLEST_RING_BYTES = 1 << 12;

/** Large rings give long turns, so subtasks less often evict each other's data from a core's caches. */
function largestRingBytes(edgeCount: number): number {
  // Among many edges, they would cost more memory than they save time.
  return (edgeCount <= 2 ? 4 : 1) << 20;
}

/** The rings of one edge between chains. */
export interface EdgeRings extends EdgeEnd {
  readonly planned: PlanEdge;
  /** The job-wide numbers of subtask 0 on each side. */
  readonly firstWriter: number;
  readonly firstReader: number;
}

export function allocateEdges(plan: Plan, channelBytes: number | undefined): EdgeRings[] {
  const largest = largestRingBytes(plan.edges.length);
  return plan.edges.map((planned, edge) => {
    const { from, to, strategy } = planned;
    const firstWriter = chainOf(plan, from).firstSubtask;
    const firstReader = chainOf(plan, to).firstSubtask;
    const ends = Array.from({ length: from.parallelism }, (_, index) => {
      const targets = strategy.wiring(index, from.parallelism, to.parallelism);
      const readers = targets.map((target) => firstReader + target);
      const groups = strategy.broadcasts ? [readers] : readers.map((reader) => [reader]);
      return groups.map((group) => ({ writer: firstWriter + index, readers: group }));
    }).flat();
    const share = 2 ** Math.floor(Math.log2(EDGE_BUDGET_BYTES / ends.length));
    const bytes = Math.max(SMALLEST_RING_BYTES, Math.min(share, largest));
    const samples = strategy.samplesKeys && to.parallelism > 1 && !planned.input.combiner;
    return {
      edge,
      planned,
      firstWriter,
      firstReader,
      keySamples: samples ? emptyKeySamples(from.parallelism) : undefined,
      ...allocateRings(ends, channelBytes ?? bytes, 0, takeBuffer),
    };
  });
}

function emptyKeySamples(writerCount: number): SharedArrayBuffer {
  const buffer = takeBuffer(writerCount * KEY_SAMPLE_BYTES);
  new Uint8Array(buffer).fill(0);
  return buffer;
}

/** Leaves their memory to later runs. No thread may touch it again. */
export function spareEdges(edgeRings: readonly EdgeRings[]): void {
  for (const { buffer, keySamples } of edgeRings) {
    spareBuffer(buffer);
    if (keySamples) spareBuffer(keySamples);
  }
}

/** Each subtask's own rings, by its number. */
export function endsBySubtask(
  edgeRings: readonly EdgeRings[],
  subtaskCount: number,
): Pick<SubtaskSpec, 'inputs' | 'outputs'>[] {
  type Ends = (EdgeEnd & { rings: RingSpec[] })[];
  const all = Array.from({ length: subtaskCount }, () => ({
    inputs: [] as Ends,
    outputs: [] as Ends,
  }));
  for (const { edge, buffer, rings, keySamples } of edgeRings) {
    const add = (ends: Ends, ring: RingSpec): void => {
      if (ends.at(-1)?.edge !== edge) ends.push({ edge, buffer, rings: [], keySamples });
      ends.at(-1)!.rings.push(ring);
    };
    for (const ring of rings) {
      add(all[ring.writer].outputs, ring);
      for (const reader of ring.readers) add(all[reader].inputs, ring);
    }
  }
  return all;
}
