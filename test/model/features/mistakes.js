// Functions that are wrong in a way that the job can notice. It must give the answer that was
// meant, or fail with an error that matches `refusal`.
import { outputTag } from 'millrace';
import { consume, recordOf } from '../events.js';
import { lookUp } from './joins.js';
import { perRecord } from './per-record.js';
import { byValue, wholeStream } from './whole-stream.js';

const seldom = (feature, refusal) => ({
  ...feature,
  weight: 1,
  refusal,
  choose: (random, ...rest) => random.next() < 0.5 && (feature.choose?.(random, ...rest) ?? {}),
});

export const mistakes = {
  'sort in a variable': seldom(
    {
      ...wholeStream.sort,
      build([stream], _, { sized, tick }) {
        const seen = [];
        const process = (record) => void seen.push(tick(consume(record)));
        const end = (ctx) => seen.sort(byValue).forEach((event) => ctx.emit(recordOf(event)));
        return sized(stream.process({ process, end }));
      },
    },
    /subtaskState.*stateless/s,
  ),
  'misspelt tag': seldom(
    {
      routed: true,
      model: (streams, node) => [{ events: [] }, perRecord.map.model(streams, node)],
      build([stream], _, { sized }) {
        const main = sized(stream.process((record, ctx) => ctx.emitTo(outputTag('sied'), record)));
        return [main, main.sideOutput(outputTag('side'))];
      },
    },
    /'sied'.*'side'/s,
  ),
  'main side writes': seldom(
    lookUp((row) => (row ? row.total++ : 0)),
    /broadcast/i,
  ),
};
