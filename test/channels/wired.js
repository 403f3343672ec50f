import { EdgeWriter } from '#internal/channels/edge-writer.js';
import { InputGate } from '#internal/channels/input-gate.js';
import { allocateRings } from '#internal/channels/ring-layout.js';
import { Doorbell } from '#internal/channels/doorbell.js';
import { NO_TIME } from '#internal/core/flow.js';
import { forward } from '#internal/partitioning/forward.js';
import { ClassTable } from '#internal/records/classes.js';
import { handFlow, Signal } from '../support/host.js';

/**
 * A gate with a sender for each of `channels`, all on this thread, so that a test decides what happens
 * when. `seen` gets each record, and each signal as `[name, value]`.
 */
export function wired(t, channels, order) {
  const classes = new ClassTable();
  const subtask = channels.length;
  const bell = new Doorbell(new Int32Array(new SharedArrayBuffer(4)), 0);
  const common = { classes, bellOf: () => bell };
  const edges = channels.map((channel, writer) => ({
    side: 0,
    timed: false,
    ...channel,
    ...allocateRings([{ writer, readers: [subtask] }], 1024),
  }));
  const senders = edges.map((edge) => {
    const flow = handFlow();
    const writer = new EdgeWriter({ ...edge, ...common, strategy: forward, seed: 1, flow });
    t.after(() => writer.close());
    /** Takes records, `[name, value]` for a signal, and 'end'. */
    function send(...items) {
      for (const item of items) {
        if (item === 'end') writer.end();
        else if (Array.isArray(item)) writer.signal(Signal[item[0]], item[1]);
        else writer.push(item, NO_TIME);
      }
      return writer.flush();
    }
    return { flow, writer, send };
  });

  const seen = [];
  const names = Object.keys(Signal);
  const merges = channels.some(({ chunks }) => chunks === 'merges');
  const gate = new InputGate(
    { ...common, subtask, edges, merges, order, attention: new Int32Array(4) },
    {
      push: (record) => seen.push(record),
      pushRight: (record) => seen.push(`right ${record}`),
      signal: (kind, value) => seen.push([names[kind], value]),
    },
  );
  t.after(() => gate.close());
  /** Reads all that may be read, and gives what that brought. */
  function read() {
    while (gate.hasInput()) gate.poll(1000);
    return seen.splice(0);
  }
  return { senders, gate, read };
}
