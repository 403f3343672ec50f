import { EdgeWriter } from '#internal/channels/edge-writer.js';
import { allocateRings } from '#internal/channels/ring-layout.js';
import { forward } from '#internal/partitioning/forward.js';
import { ClassTable } from '#internal/records/classes.js';
import { Board } from '#internal/workers/board.js';
import { InputGate } from '#internal/channels/input-gate.js';
import { Scheduler } from '#internal/workers/scheduler.js';

/** The values of the const enum, which the build leaves out. */
export const Signal = { Watermark: 0, ChunkStart: 1, ChunkEnd: 2, Idle: 3, Barrier: 4 };

/**
 * A gate with a sender for each of `channels`, all on this thread, so that a test decides what happens
 * when. `seen` gets each record, and each signal as `[name, value]`.
 */
export function wired(t, channels, head = {}) {
  const alive = setInterval(() => {}, 1000);
  t.after(() => clearInterval(alive));
  const classes = new ClassTable();
  const id = channels.length;
  const board = Board.create(id + 1);
  const newScheduler = (subtask) => new Scheduler(board, subtask, false, () => {});
  const inputs = channels.map((_, writer) => ({
    exchange: writer,
    ...allocateRings([{ writer, readers: [id] }], 1024),
  }));
  const senders = channels.map(({ timed, chunks }, index) => {
    const scheduler = newScheduler(index);
    const writer = new EdgeWriter({
      ...inputs[index],
      classes,
      chunks,
      strategy: forward,
      seed: 1,
      time: timed ? scheduler.time : undefined,
      bellOf: (subtask) => board.bell(subtask),
      awaitRoom: scheduler.awaitRoom,
    });
    scheduler.flush = () => writer.flush();
    /** Takes records, `[name, value]` for a signal, and 'end'. */
    function send(...items) {
      for (const item of items) {
        if (item === 'end') writer.end();
        else if (Array.isArray(item)) writer.signal(Signal[item[0]], item[1]);
        else writer.push(item);
      }
      writer.flush();
    }
    return { scheduler, writer, send };
  });

  const seen = [];
  const names = Object.keys(Signal);
  const exchanges = channels.map(({ timed, chunks, side }) => ({
    from: { timed },
    input: { side },
    chunks,
  }));
  const gate = new InputGate(
    { graph: { classes }, exchanges },
    { id, inputs },
    board,
    newScheduler(id),
    {
      push: (record) => seen.push(record),
      pushRight: (record) => seen.push(`right ${record}`),
      signal: (kind, value) => seen.push([names[kind], value]),
      ...head,
    },
  );
  t.after(() => gate.close());
  /** Reads all that may be read, and gives what that brought. */
  function read() {
    while (gate.hasInput()) gate.poll(1000);
    return seen.splice(0);
  }
  return { board, senders, gate, read };
}
