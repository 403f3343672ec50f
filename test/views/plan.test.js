import assert from 'node:assert/strict';
import { test } from 'node:test';
import { planJson, planMermaid, planSvg, planText } from 'millrace/views';
import { large, named, returned, small } from '../fixtures/cli/plans.js';
import { deadline } from '../support/jobs.js';

const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match.slice(1));
const part = (svg, name, index) =>
  svg.split('\n').find((line) => line.startsWith(`<g data-${name}="${index}"`));

test('a topology is plain data, with chains, edges and wiring', () => {
  const topology = small.topology({ strategy: 'rescale' });
  assert.deepEqual(JSON.parse(JSON.stringify(topology)), topology);
  assert.deepEqual(
    topology.chains.map((chain) => [chain.parallelism, chain.firstSubtask]),
    [
      [2, 0],
      [4, 2],
      [1, 6],
    ],
  );
  assert.deepEqual(topology.edges[0], {
    from: { chain: 0, operator: 0 },
    to: { chain: 1, operator: 0 },
    strategy: 'RESCALE',
    combined: false,
    wiring: [
      [0, 1],
      [2, 3],
    ],
  });
  assert.equal(small.topology({ senders: 5 }).edges[0].wiring, undefined);
});

test("a handle's topology lines up with its metrics", deadline, async () => {
  const run = named.start({ text: 'odd' }, { parallelism: 2 });
  const { subtasks, edges } = await run.result;
  const {
    chains,
    edges: [edge],
  } = run.topology;
  assert.deepEqual(run.topology, named.topology({ text: 'odd' }, { parallelism: 2 }));
  for (const { name, firstSubtask } of chains)
    assert.deepEqual([subtasks[firstSubtask].name, subtasks[firstSubtask].index], [name, 0]);
  assert.equal(chains[edge.from.chain].operators[edge.from.operator].name, edges[0].from);
  assert.equal(edge.tag, 'odd');
  assert.deepEqual(
    edge.wiring.flatMap((targets, from) => targets.map((to) => [from, to])),
    edges[0].channels.map(({ from, to }) => [from, to]),
  );
});

test("a stream's topology ends on the calling thread", deadline, async () => {
  const stream = returned.stream();
  await stream.result;
  assert.deepEqual(
    stream.topology.chains.map((chain) => chain.onCaller),
    [false, true],
  );
});

test('text shows chains, strategies and wiring', () => {
  assert.equal(
    planText(small.topology({ strategy: 'rescale' })),
    `3 operators in 3 chains on 5 threads

Chain 1, parallelism 2, threads 1-2
  Source: numbers
    ── RESCALE ──> Chain 2: score
       [0] -> [0 1]
       [1] -> [2 3]

Chain 2, parallelism 4, threads 1-4
  score
    ── GLOBAL ──> Chain 3: Sink: Print to Std. Out
       [0 1 2 3] -> [0]

Chain 3, parallelism 1, thread 5
  Sink: Print to Std. Out
`,
  );
  assert.match(planText(small.topology({ strategy: 'rebalance' })), /\[0 1\] -> \[0 1 2 3\]/);
  assert.match(planText(large.topology()), /\n {2}↳ sample\n {4}Sink: audit\n/);
});

test('the picture has a line for each channel of a small job', () => {
  const wires = (params) =>
    /class="plan-wires" d="(.*?)"/
      .exec(part(planSvg(small.topology(params)), 'edge', 0))?.[1]
      .match(/L/g).length;
  assert.equal(wires({ strategy: 'rescale' }), 4);
  assert.equal(wires({ strategy: 'rebalance' }), 8);
  assert.equal(wires({ senders: 16 }), undefined);
});

for (const direction of ['right', 'down']) {
  for (const parallelism of [2, 32]) {
    test(`30 operators at parallelism ${parallelism}, drawn ${direction}, do not overlap`, () => {
      const topology = large.topology({}, { parallelism });
      assert.equal(topology.chains.flatMap((chain) => chain.operators).length, 30);
      const svg = planSvg(topology, { direction });
      assert.doesNotMatch(svg, /NaN|undefined/);
      const [[width, height]] = matches(svg, /viewBox="0 0 (\d+) (\d+)"/g);
      const boxes = matches(
        svg,
        /translate\((\d+) (\d+)\)"><rect [^>]*width="([\d.]+)" height="([\d.]+)"/g,
      ).map((box) => box.map(Number));
      assert.equal(boxes.length, topology.chains.length + topology.edges.length);
      boxes.forEach(([x, y, w, h], index) => {
        assert.ok(x + w <= width && y + h <= height);
        for (const [x2, y2, w2, h2] of boxes.slice(0, index)) {
          assert.ok(x + w <= x2 || x2 + w2 <= x || y + h <= y2 || y2 + h2 <= y);
        }
      });
    });
  }
}

test('live gives each chain and each edge one line for figures', () => {
  const topology = large.topology();
  const svg = planSvg(topology, { live: true });
  for (const name of ['chain', 'edge']) {
    for (const index of topology[`${name}s`].keys())
      assert.equal(part(svg, name, index).match(/data-live/g).length, 1);
  }
  assert.doesNotMatch(planSvg(topology), /data-live/);
});

test('Mermaid has every operator and every arrow of the plan', () => {
  const mermaid = planMermaid(large.topology());
  const { nodes } = large.plan();
  const arrows = nodes.flatMap(({ id, predecessors = [] }) =>
    predecessors.map((from) => `${from.id},${id}`),
  );
  assert.equal(matches(mermaid, /^ +op\d+\(?\[/gm).length, nodes.length);
  assert.deepEqual(
    matches(mermaid, /op(\d+) [-=]+>(?:\|.*\|)? op(\d+)/g)
      .map(String)
      .sort(),
    arrows.sort(),
  );
});

const NAMES = {
  markup: ['<script>x</script>&lt;'],
  quotes: [`"] --> 'a' \`b\` %%{x}%%`],
  Markdown: ['# *a* _b_ $$c$$ fa:fa-d'],
  statements: ['direction LR; end'],
  newlines: ['a\r\nend', 'a\\u000d\\u000aend'],
  'terminal escapes': ['\x1b[2J\x9b\u202e', '\\u001b[2J\\u009b\\u202e'],
};

for (const [kind, [text, shown = text]] of Object.entries(NAMES)) {
  test(`names with ${kind} stay text in every format`, () => {
    const render = (name) => {
      const args = [{ text: name }, { parallelism: 2 }];
      const topology = named.topology(...args);
      return {
        text: planText(topology),
        json: planJson(named.plan(...args)),
        svg: planSvg(topology),
        mermaid: planMermaid(topology),
      };
    };
    const [odd, tame] = [render(text), render('tame')];
    for (const [format, output] of Object.entries(odd)) {
      assert.doesNotMatch(output.replaceAll('\n', ''), /[\p{Cc}\u202e]/u, format);
      assert.equal(output.split('\n').length, tame[format].split('\n').length, format);
    }
    assert.equal(
      odd.text,
      tame.text.replaceAll('tame', () => shown),
    );
    assert.equal(JSON.parse(odd.json).nodes[1].type, text);

    const decode = (escaped, entity) =>
      escaped.replace(entity, (_, code) => String.fromCodePoint(code));
    const elements = (svg) => matches(svg, /<(?!\/?title)([^\s>]*)/g);
    assert.deepEqual(elements(odd.svg), elements(tame.svg));
    assert.doesNotMatch(odd.svg, /&(?!#\d+;)/);
    assert.ok(decode(odd.svg, /&#(\d+);/g).includes(`>${shown}<`));

    const shape = (mermaid) => mermaid.replace(/"(?:[\w ,:-]|#\d+;)*"/g, '""');
    assert.equal(shape(odd.mermaid), shape(tame.mermaid));
    assert.doesNotMatch(odd.mermaid, /direction LR|fa:fa| _b/);
    assert.ok(decode(odd.mermaid, /#(\d+);/g).includes(`op2["${shown}"]`));
  });
}

test('the picture leaves out characters that XML cannot hold', () => {
  const svg = planSvg(named.topology({ text: 'a\ud800b\uffffc' }));
  assert.ok(svg.includes('a\ufffdb\ufffdc'));
});
