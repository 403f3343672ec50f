// partitionCustom: two busy cities get a subtask each, and the rest share one.
//   npx millrace run examples/custom-city.ts
import { defineJob } from 'millrace';

function byCity(city: string, count: number): number {
  if (city === 'beijing') return 0;
  if (city === 'shanghai') return 1;
  return 2 % count;
}

export const cities = defineJob(import.meta.url, (env) => {
  env
    .setParallelism(3)
    .fromElements(
      { order: 1, city: 'beijing' },
      { order: 2, city: 'shanghai' },
      { order: 3, city: 'shenzhen' },
      { order: 4, city: 'beijing' },
      { order: 5, city: 'chengdu' },
    )
    .partitionCustom(byCity, ({ city }) => city)
    .map(({ order, city }) => `order ${order} from ${city}`)
    .print();
});
