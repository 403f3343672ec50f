import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { startClock, stopClock, type Clock } from '#internal/bench/checked-run.js';
import type { Exchange } from 'millrace/bench';
import { allShapes } from '#internal/bench/varied-shapes.js';
import { partitionByHash, type Shape } from '#internal/bench/shapes.js';

const BATCH = 1000;
/** Batches that may wait on one channel. Without a limit, a fast sender fills the memory. */
const MAX_IN_FLIGHT = 32;

interface Link {
  port: MessagePort;
  inFlight: Int32Array;
}

export interface Role {
  sends: boolean;
  index: number;
  links: Link[];
  exchange: Exchange;
  clock: Clock;
}

const { sends, index, links, exchange, clock }: Role = workerData;
const shape: Shape = allShapes[exchange.shape];
const parent = parentPort!;

function post({ port, inFlight }: Link, batch: unknown[] | null): void {
  while (Atomics.load(inFlight, 0) === MAX_IN_FLIGHT) Atomics.wait(inFlight, 0, MAX_IN_FLIGHT);
  Atomics.add(inFlight, 0, 1);
  port.postMessage(batch, []);
}

function send(): void {
  const { records, up, down } = exchange;
  const { make, keyOf } = shape;
  const keyed = exchange.strategy === 'keyBy';
  const partition = partitionByHash(shape);
  const batches = links.map((): unknown[] => []);
  let turn = index % down;
  startClock(clock);
  for (let i = index; i < records; i += up) {
    const record = make(i);
    const target = keyed ? partition(keyOf(record), down) : turn;
    if (batches[target].push(record) < BATCH) continue;
    post(links[target], batches[target]);
    batches[target] = [];
    turn = (turn + 1) % down;
  }
  links.forEach((link, target) => {
    post(link, batches[target]);
    post(link, null);
  });
}

function receive(): void {
  const { digest } = shape;
  let open = links.length;
  let received = 0;
  let checksum = 0;
  for (const { port, inFlight } of links) {
    port.on('message', (batch: unknown[] | null) => {
      if (Atomics.sub(inFlight, 0, 1) === MAX_IN_FLIGHT) Atomics.notify(inFlight, 0);
      if (batch) {
        received += batch.length;
        for (const record of batch) checksum = (checksum + digest(record)) | 0;
      } else if (--open === 0) {
        stopClock(clock);
        parent.postMessage({ received, checksum }, []);
      }
    });
  }
}

if (sends) parent.on('message', send);
else receive();
parent.postMessage('ready', []);
