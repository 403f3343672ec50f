import type { InputView } from '../connectors/caller-input.js';
import type { Side } from '../core/flow.js';
import type { OperatorDefinition, SourceDefinition } from '../operators/operator.js';
import { relayOperator } from '../operators/per-record.js';
import type { Strategy } from '../partitioning/strategy.js';
import { ClassTable } from '../records/classes.js';

/** One stream that feeds a node. */
export interface Input {
  readonly from: GraphNode;
  /** The name of a side output of `from`; left out for its main output. */
  readonly tag?: string;
  /** What `tag` was, before the planner put a merge on this edge and gave the tag to that. */
  readonly mergedTag?: string;
  /** For an operator with two inputs. Left out for the left. */
  readonly side?: Side;
  /** Left out for the default edge. */
  readonly strategy?: Strategy;
  /** Runs at the end of the upstream chain, just before the edge. */
  readonly combiner?: OperatorDefinition;
}

export type NodeKind =
  | { readonly role: 'source'; readonly definition: SourceDefinition }
  | { readonly role: 'operator' | 'sink'; readonly definition: OperatorDefinition };

export type GraphNode = NodeKind & {
  readonly id: number;
  readonly inputs: Input[];
  name: string;
  uid?: string;
  parallelism?: number;
  slotGroup?: string;
  chaining: 'either-side' | 'head' | 'never';
  /** It runs on the thread that started the job. */
  onCaller?: boolean;
};

/** What a job's build function describes. Nodes come after all that feed them. */
export class Graph {
  readonly nodes: GraphNode[] = [];
  readonly classes = new ClassTable();
  parallelism: number | undefined;
  maxParallelism: number | undefined;
  chaining = true;
  /** The stream that the build function returned, if it did. */
  result: readonly Input[] | undefined;

  /** The names of the `inputs` that a source reads. */
  readonly inputsRead = new Set<string>();

  constructor(readonly inputs: ReadonlyMap<string, InputView> = new Map()) {}

  add(kind: NodeKind, given: readonly Input[]): GraphNode {
    const inputs = given.map((input) => this.#offCaller(input));
    const { name } = kind.definition;
    const id = this.nodes.length + 1;
    const node: GraphNode = { ...kind, id, inputs: [...inputs], name, chaining: 'either-side' };
    this.nodes.push(node);
    return node;
  }

  /** How many edges leave the node. */
  readersOf(node: GraphNode): number {
    return this.nodes.flatMap(({ inputs }) => inputs).filter(({ from }) => from === node).length;
  }

  /** Adds a node that the planner needs in front of `reader`. */
  addBefore(reader: GraphNode, kind: NodeKind, inputs: readonly Input[]): GraphNode {
    const node = this.add(kind, inputs);
    this.nodes.splice(this.nodes.indexOf(reader), 0, this.nodes.pop()!);
    return node;
  }

  /** An edge's key function and combiner run where the edge starts, and user code never runs on the caller. */
  #offCaller(input: Input): Input {
    if (!input.from.onCaller || !(input.strategy?.routesByRecord || input.combiner)) return input;
    const relay = this.add({ role: 'operator', definition: relayOperator }, [{ from: input.from }]);
    relay.parallelism = 1;
    return { ...input, from: relay };
  }
}

export function displayName({ role, name }: GraphNode): string {
  return { source: 'Source: ', operator: '', sink: 'Sink: ' }[role] + name;
}
