import type { Event } from '#internal/bench/shapes.js';

/** Almost no work, so that moving the records is what is measured. */
export const addTax = ({ id, user, amount, ts }: Event): Event => ({
  id,
  user,
  amount: amount + 1,
  ts,
});

/** The piscina task. */
export const addTaxToBatch = (batch: Event[]): Event[] => batch.map(addTax);
