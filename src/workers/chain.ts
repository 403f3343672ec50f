import { EdgeWriter } from '../channels/edge-writer.js';
import type { StandardStream } from '../connectors/standard-streams.js';
import { Attention, type Push, Signal } from '../core/flow.js';
import { specialise } from '../core/specialise.js';
import { type Plan, type PlanEdge, type PlanNode, subtasksOf } from '../graph/plan.js';
import { OperatorContext } from '../operators/context.js';
import type { Host, OperatorDefinition, Source } from '../operators/operator.js';
import { savedWatermark, STEP_WATERMARK } from '../operators/time/saved-watermark.js';
import { murmur } from '../partitioning/key-groups.js';
import { KeySampler } from '../partitioning/key-sample.js';
import { createCopier } from '../records/copier.js';
import { type Board, Gauge } from './board.js';
import type { CounterTable } from './counters.js';
import { advanceTime, callStep, type HostedStep } from './hosted-step.js';
import { type Head, InputGate } from './input-gate.js';
import { type Branch, type NodeOutput, nodeOutput } from './outputs.js';
import type { SubtaskSpec } from './protocol.js';
import { savedSpool } from './saved-spool.js';
import type { Scheduler } from './scheduler.js';

/** What the steps of one subtask share. */
interface Surroundings {
  readonly plan: Plan;
  readonly spec: SubtaskSpec;
  readonly subtaskIndex: number;
  readonly board: Board;
  readonly scheduler: Scheduler;
  readonly counters: CounterTable;
  readonly signal: AbortSignal;
  readonly stdout: StandardStream;
  readonly fail: (error: unknown, operator: string) => unknown;
}

/** Shows which node of a chain is running, so that the bottleneck can be named. */
function signposted(push: Push, attention: Int32Array, node: number, sender: number): Push {
  return (value) => {
    attention[Attention.Node] = node;
    push(value);
    attention[Attention.Node] = sender;
  };
}

/** One subtask's instances of a chain's nodes, joined to each other and to its rings. */
export class RunningChain {
  /** Upstream first. */
  readonly steps: HostedStep[] = [];
  readonly writers: EdgeWriter[] = [];
  readonly input: Source;
  /** The input, unless the chain starts with a source. */
  readonly gate: InputGate | undefined;
  /** Whether nothing in or after the chain wants more records. */
  readonly isClosed: () => boolean;
  readonly #around: Surroundings;

  constructor(head: PlanNode, around: Surroundings) {
    this.#around = around;
    const { node } = head;
    if (node.role === 'source') {
      const host = this.#host(head, this.#outputOf(head));
      this.input = node.definition.create(host);
      this.steps.unshift({ step: this.input, host, node: head });
      this.isClosed = () => host.out.isClosed();
    } else {
      const { output } = this.#operator(head, node.definition, this.#outputOf(head));
      const gate = new InputGate(around.plan, around.spec, around.board, around.scheduler, output);
      this.input = this.gate = gate;
      if (output.readsFirst !== undefined) {
        const { context } = this.steps[0].host;
        context.keep('waiting records', savedSpool(gate.spool, head, context.subtaskIndex));
      }
      this.isClosed = output.isClosed;
    }
  }

  /** Passes on what the steps have buffered, and publishes it. */
  flush(): void {
    const { steps, writers } = this;
    for (let i = 0; i < steps.length; i++) if (steps[i].step.flush) callStep(steps[i], 'flush');
    for (let i = 0; i < writers.length; i++) writers[i].flush();
  }

  // Steps are made downstream first, so that each can bind the next one's `push` as a constant.
  #outputOf({ node, outputs }: PlanNode): NodeOutput {
    const branches = outputs
      .toReversed()
      .map((edge) => ({ ...this.#branch(edge), tag: edge.input.tag }));
    return nodeOutput(
      branches.reverse(),
      node.definition.keepsOutput === true,
      (mayShare) => createCopier(this.#around.plan.graph.classes, mayShare),
      (part) => this.steps.find((step) => step.node?.node === node)!.host.context.kept.has(part),
    );
  }

  #branch(edge: PlanEdge): Branch {
    const { to, input } = edge;
    if (edge.chained) {
      const branch = this.#operator(
        to,
        to.node.definition as OperatorDefinition,
        this.#outputOf(to),
      );
      const { attention } = this.#around.scheduler;
      const push = specialise(signposted)(
        branch.output.push,
        attention,
        to.node.id,
        edge.from.node.id,
      );
      return { ...branch, output: { ...branch.output, push } };
    }
    const output = this.#writer(edge);
    return input.combiner
      ? this.#operator(to, input.combiner, output)
      : { output, onlyReads: true };
  }

  #operator(
    node: PlanNode,
    definition: OperatorDefinition,
    out: NodeOutput,
  ): Branch & { output: Head } {
    const host = this.#host(node, out);
    const step = definition.create(host);
    const hosted = { step, host, node: definition === node.node.definition ? node : undefined };
    host.context.keep(STEP_WATERMARK, savedWatermark(host.context, host.context));
    this.steps.unshift(hosted);
    const { onlyReads = false, keepsInput, readsFirst, continuesTime } = definition;
    const output: Head = {
      push: step.push,
      pushRight: step.pushRight,
      readsFirst,
      continuesTime,
      signal(kind, value) {
        if (kind === Signal.Watermark) advanceTime(hosted, value);
        if (step.signal) step.signal(kind, value);
        else out.signal(kind, value);
      },
      isClosed: () => step.isSated?.() || out.isClosed(),
    };
    return { output, onlyReads, keepsInput };
  }

  #writer(edge: PlanEdge): EdgeWriter {
    const { plan, spec, board, scheduler } = this.#around;
    const exchange = plan.exchanges.indexOf(edge);
    const end = spec.outputs.find((output) => output.exchange === exchange)!;
    const writer = new EdgeWriter({
      ...end,
      sampler: end.keySamples && new KeySampler(end.keySamples, this.#around.subtaskIndex),
      strategy: edge.strategy,
      chunks: edge.chunks,
      time: edge.from.timed ? scheduler.time : undefined,
      maxParallelism: edge.to.maxParallelism,
      seed: murmur(murmur(murmur(spec.seed) ^ exchange) ^ spec.id),
      classes: plan.graph.classes,
      bellOf: (subtask) => board.bell(subtask),
      awaitRoom: scheduler.awaitRoom,
    });
    this.writers.push(writer);
    return writer;
  }

  #paceAmong(peers: ReadonlySet<PlanNode>): Host['pace'] {
    if (peers.size === 0) return undefined;
    const { plan, board, spec } = this.#around;
    const own = board.gauges(spec.id);
    const others = [...peers]
      .flatMap((peer) => subtasksOf(plan, peer))
      .filter((id) => id !== spec.id);
    const gauges = others.map((id) => board.gauges(id));
    own[Gauge.Pace] = -Infinity;
    return {
      publish: (watermark) => void (own[Gauge.Pace] = watermark),
      slowest: () => gauges.reduce((least, gauge) => Math.min(least, gauge[Gauge.Pace]), Infinity),
    };
  }

  #host({ name, node, parallelism, pacesWith }: PlanNode, out: NodeOutput): Host {
    const {
      plan,
      spec,
      subtaskIndex,
      scheduler: flow,
      counters,
      signal,
      stdout,
      fail,
    } = this.#around;
    const { counter } = counters;
    const { push, sides = new Map() } = out;
    const setup = { subtaskIndex, parallelism, signal, counter, flow, push, sides };
    const context = new OperatorContext(setup);
    return {
      name,
      context,
      flow,
      channelCount: spec.inputs.reduce((count, { rings }) => count + rings.length, 0),
      out,
      pace: this.#paceAmong(pacesWith),
      copy: createCopier(plan.graph.classes, (part) => !context.kept.has(part)),
      stdout,
      shared: spec.shared.get(node.id),
      fail: (error) => fail(error, name),
    };
  }
}
