// Makes a random graph, and works out in plain sequential code what it must give.
//
// A feature has:
//   inputs       how many streams it reads; 1 by default
//   endless      whether its first input may be endless
//   routed       whether any strategy may come before it
//   choose(random, streams, graph)   its settings, or nothing if it does not fit the streams
//   model(streams, node)             the model of its output, or a list with its side output
//   build(streams, node, tools)      the same, in the job
//
// The model of a stream has:
//   events       in the order that one plain loop would give; with `ts` and `stamp` once timed
//   width        its number of subtasks, if that is the same in every run
//   ordered      it has one subtask, which gives the events in that order
//   orderable    inOrder() can restore that order
//   rising       each subtask gives its events in their source's order
//   time         'punctual' or 'late' if it has timestamps that the model knows
//   endless      `events` is only its beginning
import { range } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';
import { FEATURES, SOURCES, STEPS } from './features/index.js';
import { SINKS } from './sinks.js';

export const STRATEGIES = [
  'shuffle',
  'rebalance',
  'rescale',
  'broadcast',
  'global',
  'custom',
  'balance',
];
const MOST_EVENTS = 2500;

/** Gives the graph as plain data, and the model of what each of its sinks must get. */
export function makeGraph(seed) {
  const random = seededRandom(seed);
  const { integer, pick, next } = random;
  const graph = {
    chained: next() < 0.75,
    slotGroups: seed % 4 === 0,
    checkpoints: next() < 0.85,
    caller: pick([undefined, 'collect', 'stream']),
    nodes: [],
    sinks: [],
  };
  const streams = [];
  const unread = new Set();
  const refusals = [];

  function add(name, inputs) {
    const feature = FEATURES[name];
    const given = inputs.map((index) => streams[index]);
    if (given.some(({ endless }, side) => endless && (side > 0 || !feature.endless))) return false;
    const settings = feature.choose ? feature.choose(random, given, graph) : {};
    if (!settings) return false;
    // The input's own width is the likeliest, as that is what lets steps chain.
    const width = pick([given[0]?.width, given[0]?.width, undefined, 1, integer(2, 3)]);
    const node = { feature: name, inputs, width, ...settings };
    if (feature.routed) given[0] = route(node, given[0]);
    const outputs = [feature.model(given, node)].flat();
    if (outputs.some(({ events }) => events.length > MOST_EVENTS)) return false;
    for (const index of inputs) unread.delete(index);
    for (const output of outputs) unread.add(streams.push({ width: node.width, ...output }) - 1);
    if (feature.refusal) refusals.push(feature.refusal);
    graph.nodes.push(node);
    return true;
  }

  function route(node, stream) {
    if (node.width !== undefined && node.width === stream.width && next() < 0.2) {
      node.strategy = 'forward';
    } else if (next() < 0.45) node.strategy = pick(STRATEGIES);
    if (node.strategy !== 'broadcast') return stream;
    node.width ??= 2;
    const events = range(node.width).flatMap(() => stream.events);
    return { ...stream, events, ordered: stream.ordered && node.width === 1, orderable: false };
  }

  const anyStream = () => (next() < 0.7 ? pick([...unread]) : integer(0, streams.length - 1));
  for (let left = pick([1, 1, 2, 3]); left > 0;) if (add(pick(Object.keys(SOURCES)), [])) left--;
  const names = Object.entries(STEPS).flatMap(([name, { weight = 3 }]) => Array(weight).fill(name));
  for (let left = integer(2, 8); left > 0;) {
    const name = pick(names);
    if (add(name, range(FEATURES[name].inputs ?? 1).map(anyStream))) left--;
  }
  for (const index of unread) if (streams[index].endless) add('take', [index]);

  const kinds = Object.keys(SINKS).filter((kind) => kind !== 'caller' || graph.caller);
  for (const input of unread) {
    const kind = graph.caller && graph.sinks.length === 0 ? 'caller' : pick(kinds);
    const { ordered, width } = streams[input];
    graph.sinks.push({ kind, input, width: ordered ? 1 : width });
  }
  const work = streams.reduce((sum, { events }) => sum + events.length, 0);
  const expected = graph.sinks.map(({ input }) => streams[input]);
  // A run in another process gets the graph as JSON, and a resumed run must have equal params.
  return { graph: JSON.parse(JSON.stringify(graph)), expected, refusals, work };
}
