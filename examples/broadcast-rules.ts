// A stream of rules is broadcast, so that every subtask can check its share of the payments.
//   npx millrace run examples/broadcast-rules.ts
import { defineJob } from 'millrace';

const CURRENCIES = ['EUR', 'USD', 'GBP'];

export const overLimit = defineJob(import.meta.url, (env) => {
  // The rules are bounded, so all of them are in place before the first payment.
  const rules = env.fromElements({ currency: 'EUR', limit: 900 }, { currency: 'USD', limit: 950 });
  const payments = env.generate(100, (id) => ({
    id,
    currency: CURRENCIES[id % 3],
    amount: id * 10,
  }));

  return payments.connect(rules.broadcast()).process<string>({
    processLeft({ id, currency, amount }, ctx) {
      const limit = ctx.broadcastState<string, number>('limits').get(currency) ?? Infinity;
      if (amount > limit) ctx.emit(`payment ${id}: ${amount} ${currency} is over ${limit}`);
    },
    processRight({ currency, limit }, ctx) {
      ctx.broadcastState<string, number>('limits').set(currency, limit);
    },
  });
});
