import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { SharedHeaders } from '#internal/connectors/shared-headers.js';
import { csvFormat } from '#internal/connectors/writing/csv-format.js';
import { fileSink } from '#internal/connectors/writing/file-sink.js';
import { copy } from '../fixtures/column-order.js';
import { linesOf } from '../support/child.js';
import { handHost } from '../support/host.js';
import { deadline, range } from '../support/jobs.js';
import { scratch } from './scratch.js';

const table = (header) =>
  `${header}\n${range(2000)
    .map((n) => `${n},a,b,c\n`)
    .join('')}`;
const linesIn = (path) => linesOf(readFileSync(path, 'utf8'));

test('each sink keeps the column order of its own source', deadline, async (t) => {
  const files = { a: table('shop,2024,2023,note'), b: table('2024,note,shop,2023') };
  const folder = scratch(t, files);
  const inputs = Object.keys(files).map((name) => join(folder, name));
  for (const options of [{ singleThread: true }, { parallelism: 3 }]) {
    await copy.execute({ inputs }, options);
    for (const path of inputs) {
      assert.deepEqual(linesIn(`${path}.out`).sort(), linesIn(path).sort());
    }
  }
});

test('columns keep their order when others are added or dropped', deadline, async (t) => {
  const files = { 'in/a': 'note,2023,shop\n1,2,closed\n', 'in/b': table('shop,2024,2023,note') };
  const input = join(scratch(t, files), 'in');
  const headers = { add: 'id,shop,2024,2023,note,total,1999', drop: '2024,note' };
  for (const [change, header] of Object.entries(headers)) {
    await copy.execute({ inputs: [input], change }, { parallelism: 2 });
    assert.equal(linesIn(`${input}.out`)[0], header);
  }
});

test('a resumed run knows the header of a file that it does not read again', async (t) => {
  const path = join(scratch(t), 'out');
  const sink = fileSink(path, csvFormat(path, {}), {});
  const start = (headers, restored) =>
    sink.coordinate({
      parallelism: 1,
      checkpointing: true,
      claims: new Set(),
      sources: [{ headers }],
      restored,
    });
  const headers = SharedHeaders.allocate();
  new SharedHeaders(headers).add(['shop', '2024', '2023']);
  const first = await start(headers);
  const saved = await first.save([0]);
  await first.abort();

  const second = await start(SharedHeaders.allocate(), saved);
  const writer = sink.create(handHost({ shared: second.shared }));
  await writer.open();
  writer.push({ shop: 'x', 2024: 1, 2023: 2 });
  writer.end();
  writer.close();
  await second.prepare({ cutShort: false });
  await second.commit();
  assert.deepEqual(linesIn(path), ['shop,2024,2023', 'x,1,2']);
});
