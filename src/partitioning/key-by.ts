import { specialise } from '../core/specialise.js';
import { murmur, subtaskOfGroup } from './key-groups.js';
import { hashKey, hashNumber, hashText } from './key-hash.js';
import type { KeySampler } from './key-sample.js';
import type { Partitioner, Strategy } from './strategy.js';
import { allToAll } from './wiring.js';

type KeyOf = (record: unknown) => unknown;
const hashing = { murmur, hashKey, hashNumber, hashText };

function keyGroupPartitioner(
  keyOf: KeyOf,
  channelOfGroup: Uint16Array,
  sampler: KeySampler | undefined,
  { murmur, hashKey, hashNumber, hashText }: typeof hashing,
): Partitioner {
  const groupCount = channelOfGroup.length;
  return {
    selectChannel(record) {
      const key = keyOf(record);
      let hash: number;
      if (typeof key === 'string') hash = hashText(key);
      else hash = typeof key === 'number' ? hashNumber(key) : hashKey(key);
      if (sampler !== undefined && --sampler.skip < 0) sampler.take(key, hash);
      return channelOfGroup[murmur(hash) % groupCount];
    },
  };
}

export function keyBy(keyOf: KeyOf): Strategy {
  return {
    name: 'HASH',
    wiring: allToAll,
    routesByRecord: true,
    samplesKeys: true,
    scatters: 'a keyBy',
    createPartitioner({ channelCount, maxParallelism, hashText: remembered, sampler }) {
      const channelOfGroup = Uint16Array.from({ length: maxParallelism }, (_, group) =>
        subtaskOfGroup(group, channelCount, maxParallelism),
      );
      const functions = { ...hashing, hashText: remembered ?? hashText };
      return specialise(keyGroupPartitioner)(keyOf, channelOfGroup, sampler, functions);
    },
  };
}
