import { join } from 'node:path';
import { defineJob } from 'millrace';
import { blockFor } from '../support/latch.js';
import { consume, keyOf, Reading, textOf } from './events.js';
import { FEATURES } from './features/index.js';
import { SINKS } from './sinks.js';

/** Slots of the param `clock`: how many calls the job has made, and from which on they are slow. */
export const [CALLS, SLOW_FROM] = [0, 1];

export const inputName = (index) => `input-${index}`;
export const outputPath = (folder, index) => join(folder, 'output', String(index));

function route(stream, strategy) {
  if (strategy === 'custom') return stream.partitionCustom((key, count) => key % count, keyOf);
  return strategy ? stream[strategy]() : stream;
}

const withWidth = (stream, width) => (width ? stream.setParallelism(width) : stream);

/** Builds what `makeGraph` describes. */
export const modelJob = defineJob(import.meta.url, (env, { graph, folder, clock }) => {
  env.registerClass(Reading);
  if (!graph.chained) env.disableOperatorChaining();

  /** Slows the job once it is due to be interrupted, so that it does not finish first. */
  function tick(value) {
    if (Atomics.add(clock, CALLS, 1) >= clock[SLOW_FROM]) blockFor(0.1);
    return value;
  }

  const streams = [];
  for (const [index, node] of graph.nodes.entries()) {
    const inputs = node.inputs.map((input, side) =>
      route(streams[input], side === 0 && node.strategy),
    );
    const name = inputName(index);
    const sized = (stream, ...width) => withWidth(stream, width.length > 0 ? width[0] : node.width);
    const tools = { env, tick, sized, name, folder: join(folder, name) };
    streams.push(...[FEATURES[node.feature].build(inputs, node, tools)].flat());
  }

  const returned = graph.sinks.flatMap((sink, index) => {
    const { build, wrap = (line) => line } = SINKS[sink.kind];
    const lines = streams[sink.input].map((record, ctx) => {
      ctx.counter(`sink ${index}`).add();
      return wrap(tick(textOf(consume(record))), index);
    });
    withWidth(lines, sink.width);
    if (graph.slotGroups) lines.slotSharingGroup(`sinks ${index % 2}`);
    if (build === undefined) return [lines];
    build(lines, outputPath(folder, index), sink);
    return [];
  });
  return returned[0]?.union(...returned.slice(1));
});
