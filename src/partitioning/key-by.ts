import { specialise } from '../core/specialise.js';
import { murmur, subtaskOfGroup } from './key-groups.js';
import { hashKey, hashNumber, hashText } from './key-hash.js';
import type { KeySampler } from './key-sample.js';
import type { Partitioner, PartitionerSetup, Strategy } from './strategy.js';
import { allToAll } from './wiring.js';

type KeyOf = (record: unknown) => unknown;
const hashing = { murmur, hashKey, hashNumber, hashText };

function keyGroupPartitioner(
  keyOf: KeyOf,
  channelOfGroup: Uint16Array,
  sampler: KeySampler | undefined,
  remembering: NonNullable<PartitionerSetup['remembering']>,
  { murmur, hashKey, hashNumber, hashText }: typeof hashing,
): Partitioner {
  const groupCount = channelOfGroup.length;
  const routeText = remembering((key) => channelOfGroup[murmur(hashText(key)) % groupCount]);
  return {
    selectChannel(record) {
      const key = keyOf(record);
      if (sampler !== undefined && --sampler.skip < 0) sampler.take(key);
      if (typeof key === 'string') return routeText(key);
      // Leaving the call out for small integers keeps this short enough to be inlined whole.
      const hash =
        typeof key !== 'number' ? hashKey(key) : (key | 0) === key ? key : hashNumber(key);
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
    createPartitioner({ channelCount, maxParallelism, remembering = (route) => route, sampler }) {
      const channelOfGroup = Uint16Array.from({ length: maxParallelism }, (_, group) =>
        subtaskOfGroup(group, channelCount, maxParallelism),
      );
      return specialise(keyGroupPartitioner)(keyOf, channelOfGroup, sampler, remembering, hashing);
    },
  };
}
