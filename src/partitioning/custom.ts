import { show } from '../core/errors.js';
import { refusePromise } from '../core/promises.js';
import { specialise } from '../core/specialise.js';
import type { Partitioner, Strategy } from './strategy.js';
import { allToAll } from './wiring.js';

type Partition = (key: unknown, count: number) => number;
type KeyOf = (record: unknown) => unknown;

function outOfRange(channel: unknown, count: number): never {
  refusePromise(channel, 'The function given to partitionCustom');
  throw new RangeError(
    `The function given to partitionCustom returned ${show(channel)}, which is out of range: the next operator has ` +
      `${count} subtask(s), so it must return a whole number from 0 to ${count - 1}. Its second argument is that count.`,
  );
}

function customPartitioner(
  partition: Partition,
  keyOf: KeyOf,
  count: number,
  refuse: typeof outOfRange,
  checkKey: typeof refusePromise,
): Partitioner {
  return {
    selectChannel(record) {
      const key = keyOf(record);
      if (typeof key === 'object') checkKey(key, 'The key function of partitionCustom');
      const channel = partition(key, count);
      const fits = typeof channel === 'number' && channel >>> 0 === channel && channel < count;
      return fits ? channel | 0 : refuse(channel, count);
    },
  };
}

export function custom(partition: Partition, keyOf: KeyOf): Strategy {
  return {
    name: 'CUSTOM',
    wiring: allToAll,
    routesByRecord: true,
    createPartitioner: ({ channelCount }) =>
      specialise(customPartitioner)(partition, keyOf, channelCount, outOfRange, refusePromise),
  };
}
