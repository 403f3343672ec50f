import { Attention, type Head, type Push, Signal } from '../core/flow.js';
import { specialise } from '../core/specialise.js';
import type { PlanEdge, PlanNode } from '../graph/plan.js';
import { createHost, type Host, type OperatorOutput } from '../operators/host.js';
import type { OperatorDefinition, Source } from '../operators/operator.js';
import { INPUT_WATERMARK, savedWatermark } from '../operators/time/saved-watermark.js';
import type { ClassTable } from '../records/classes.js';
import { createCopier } from '../records/copier.js';
import { advanceTime, type Hosted } from './hosted.js';
import { type Branch, joinOutputs } from './outputs.js';
import type { TaskInput, TaskOutput, TaskPorts } from './ports.js';

/** Shows which operator of a chain is running. */
function markingKernel(push: Push, attention: Int32Array, node: number, sender: number): Push {
  return (value, time) => {
    attention[Attention.Operator] = node;
    push(value, time);
    attention[Attention.Operator] = sender;
  };
}

/** One subtask's instances of a chain's operators, joined to each other and to the task's ports. */
export class OperatorChain {
  /** Upstream first. */
  readonly operators: Hosted[] = [];
  readonly outputs: TaskOutput[] = [];
  /** It has one of these two. */
  readonly source: Source | undefined;
  readonly input: TaskInput | undefined;
  /** Whether nothing in or after the chain wants more records. */
  readonly isClosed: () => boolean;
  readonly #ports: TaskPorts;
  readonly #classes: ClassTable;

  constructor(head: PlanNode, classes: ClassTable, ports: TaskPorts) {
    this.#ports = ports;
    this.#classes = classes;
    const { node } = head;
    if (node.role === 'source') {
      const host = this.#host(head, this.#outputOf(head));
      this.source = node.definition.create(host);
      this.operators.unshift({ operator: this.source, host, node: head });
      this.isClosed = () => host.out.isClosed();
    } else {
      const { output } = this.#operator(head, node.definition, this.#outputOf(head));
      const { waitingRecords } = (this.input = ports.openInput(output));
      if (waitingRecords) this.operators[0].host.state.keep('waiting records', waitingRecords);
      this.isClosed = output.isClosed;
    }
  }

  // Operators are made downstream first, so that each can bind the next one's `push` as a constant.
  #outputOf(planned: PlanNode): OperatorOutput {
    const branches = planned.outputs
      .toReversed()
      .map((edge) => ({ ...this.#branch(edge), tag: edge.input.tag }));
    return joinOutputs(
      branches.reverse(),
      planned.node.definition.keepsOutput === true,
      this.#classes,
      (object) => this.operators.find(({ node }) => node === planned)!.host.state.holds(object),
    );
  }

  #branch(edge: PlanEdge): Branch {
    const { from, to, input } = edge;
    if (edge.chained) {
      const definition = to.node.definition as OperatorDefinition;
      const { output, ...branch } = this.#operator(to, definition, this.#outputOf(to));
      const { attention } = this.#ports.control;
      const push = specialise(markingKernel)(output.push, attention, to.node.id, from.node.id);
      return { ...branch, output: { ...output, push } };
    }
    const output = this.#ports.openOutput(edge);
    this.outputs.push(output);
    return input.combiner
      ? this.#operator(to, input.combiner, output)
      : { output, onlyReads: true };
  }

  #operator(
    node: PlanNode,
    definition: OperatorDefinition,
    out: OperatorOutput,
  ): Branch & { output: Head } {
    const host = this.#host(node, out);
    const operator = definition.create(host);
    const hosted = { operator, host, node: definition === node.node.definition ? node : undefined };
    host.state.keep(INPUT_WATERMARK, savedWatermark(host, host));
    this.operators.unshift(hosted);
    const { onlyReads = false, keepsInput } = definition;
    const output: Head = {
      push: operator.push,
      pushRight: operator.pushRight,
      signal(kind, value) {
        if (kind === Signal.Watermark) advanceTime(hosted, value);
        if (operator.signal) operator.signal(kind, value);
        else out.signal(kind, value);
      },
      isClosed: () => operator.isSated?.() || out.isClosed(),
    };
    return { output, onlyReads, keepsInput };
  }

  #host(node: PlanNode, out: OperatorOutput): Host {
    const { subtaskIndex, channelCount, control } = this.#ports;
    const { name, parallelism } = node;
    const host: Host = createHost({
      name,
      subtaskIndex,
      parallelism,
      flow: control,
      channelCount,
      out,
      pace: control.paceOf(node),
      copy: createCopier(this.#classes, (object) => !host.state.holds(object)),
      classes: this.#classes,
      stdout: control.stdout,
      shared: control.sharedOf(node),
      counter: control.counter,
      signal: control.signal,
      fail: (error) => control.fail(error, name),
    });
    return host;
  }
}
