import { Doorbell } from '#internal/channels/doorbell.js';
import { EdgeReader } from '#internal/channels/edge-reader.js';
import { EdgeWriter } from '#internal/channels/edge-writer.js';
import { allocateRings } from '#internal/channels/ring-layout.js';
import { RingReader } from '#internal/channels/ring-reader.js';
import { rebalance } from '#internal/partitioning/rebalance.js';
import { ClassTable } from '#internal/records/classes.js';
import { WireMemory } from '#internal/records/wire.js';
import { handFlow } from '../support/host.js';

/** Both ends of an edge on one thread. A full ring is emptied on the spot, unless `blocks` is false. */
export function loopback(options = {}) {
  const { channels = 1, bytes = 1024, firstPosition, strategy = rebalance } = options;
  const { classes = new ClassTable(), blocks = true, decodes = true } = options;
  const ends = Array.from({ length: channels }, () => ({ writer: 0, readers: [1] }));
  const { buffer, rings } = allocateRings(ends, bytes, firstPosition);
  const memory = new WireMemory(buffer);
  const bell = new Doorbell(new Int32Array(new SharedArrayBuffer(4)), 0);
  const readers = rings.map((ring) => new RingReader(memory, ring, 0, bell));
  const received = rings.map(() => []);
  let current = 0;
  const edge = new EdgeReader(memory, classes, new Int32Array(2), (record) =>
    received[current].push(record),
  );
  const listener = { onSignal: () => true, onEnd() {} };

  function drain() {
    for (let more = true; more;) {
      more = !writer.flush();
      for (current = 0; current < readers.length; current++) {
        const ring = readers[current];
        while (ring.acquire()) {
          if (decodes) edge.read(ring, 1 << 20, listener);
          else ring.position = ring.end;
          ring.release(1 << 20);
        }
      }
    }
    return received;
  }

  const writer = new EdgeWriter({
    buffer,
    rings,
    strategy,
    maxParallelism: 128,
    seed: 1,
    classes,
    bellOf: () => bell,
    flow: handFlow({
      endTurn: () => blocks && drain(),
    }),
  });
  return { writer, drain, memory, rings, readers };
}

/** What arrives when `records` cross one channel. */
export function cross(records, options) {
  const { writer, drain } = loopback(options);
  for (const record of records) writer.push(record);
  return drain()[0];
}
