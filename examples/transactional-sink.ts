// A sink that delivers each order exactly once, however often the job is killed and run again:
//   millrace run examples/transactional-sink.ts outbox=outbox --checkpoint checkpoints
// A folder stands in for a service that takes a batch under an id, and ignores an id it has seen.
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Context, defineJob } from 'millrace';

interface Batch {
  readonly checkpoint: number;
  readonly orders: string[];
}

async function deliver(outbox: string, id: string, orders: string[]): Promise<void> {
  await mkdir(outbox, { recursive: true });
  await writeFile(join(outbox, `.${id}`), `${orders.join('\n')}\n`, { flush: true });
  await rename(join(outbox, `.${id}`), join(outbox, id));
}

const undelivered = (ctx: Context) => ctx.subtaskState<Batch[]>('undelivered');

export const orders = defineJob(
  import.meta.url,
  (env, { outbox, count = 100_000 }: { outbox: string; count?: number }) => {
    let open: string[] = [];
    env
      .generate(count, (index) => `order-${index}`)
      .addSink({
        write: (order) => void open.push(order),
        onCheckpoint(checkpoint, ctx) {
          if (open.length === 0) return;
          const state = undelivered(ctx);
          state.set([...(state.get() ?? []), { checkpoint, orders: open }]);
          open = [];
        },
        async onCommit(id, ctx) {
          const state = undelivered(ctx);
          const batches = state.get() ?? [];
          for (const batch of batches.filter(({ checkpoint }) => checkpoint <= id)) {
            await deliver(outbox, `from-${batch.orders[0]}.txt`, batch.orders);
          }
          state.set(batches.filter(({ checkpoint }) => checkpoint > id));
        },
      })
      // subtaskState belongs to one subtask, so this keeps the job free to resume at any parallelism.
      .setParallelism(1);
  },
);
