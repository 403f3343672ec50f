// An edge made by hand: a MessageChannel per pair of threads, and records in batches.
import { once } from 'node:events';
import { MessageChannel, Worker } from 'node:worker_threads';
import { createClock, elapsedMs, verify, type Tally } from '#internal/bench/checked-run.js';
import type { CheckedExchange } from './exchange.js';
import type { Role } from './post-message-worker.js';

const WORKER = new URL('post-message-worker.js', import.meta.url);

/** Routes by key under `keyBy`, and otherwise deals out whole batches in turn. */
export async function postMessage(exchange: CheckedExchange): Promise<number> {
  const clock = createClock();
  const grid = Array.from({ length: exchange.up }, () =>
    Array.from({ length: exchange.down }, () => ({
      channel: new MessageChannel(),
      inFlight: new Int32Array(new SharedArrayBuffer(4)),
    })),
  );
  const spawn = (sends: boolean, index: number, cells: (typeof grid)[number]): Worker => {
    const links = cells.map(({ channel, inFlight }) => ({
      port: sends ? channel.port1 : channel.port2,
      inFlight,
    }));
    const workerData: Role = { sends, index, links, exchange, clock };
    return new Worker(WORKER, { workerData, transferList: links.map(({ port }) => port) });
  };
  const column = (index: number) => grid.map((cells) => cells[index]);
  const senders = grid.map((cells, index) => spawn(true, index, cells));
  const receivers = grid[0].map((_, index) => spawn(false, index, column(index)));
  const workers = [...senders, ...receivers];

  // Starting threads is no part of the time, here as on the other sides.
  await Promise.all(workers.map((worker) => once(worker, 'message')));
  const reports = Promise.all(receivers.map((worker) => once(worker, 'message')));
  for (const sender of senders) sender.postMessage('start', []);
  const total: Tally = { received: 0, checksum: 0 };
  for (const [tally] of await reports) {
    total.received += tally.received;
    total.checksum += tally.checksum;
  }
  await Promise.all(workers.map((worker) => worker.terminate()));
  verify(total, exchange.expected);
  return elapsedMs(clock);
}
