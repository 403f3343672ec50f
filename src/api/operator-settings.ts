import { checkInteger, checkText } from '../core/checks.js';
import { PlanError } from '../core/errors.js';
import { displayName, type GraphNode } from '../graph/graph.js';

/** Settings of the source, operator or sink that was added last. */
export class OperatorSettings {
  readonly #node: GraphNode | undefined;

  /** @internal */
  constructor(node: GraphNode | undefined) {
    this.#node = node;
  }

  /** How many subtasks it has. Beats the env's and the run's setting. */
  setParallelism(parallelism: number): this {
    const node = this.nodeFor('setParallelism');
    checkInteger(`The parallelism of ${displayName(node)}`, parallelism, 1);
    if (parallelism > 1 && node.definition.subtasks === 'one') {
      throw new PlanError(
        `${displayName(node)} is not parallel: its parallelism must be 1, not ${parallelism}. ` +
          'Set the parallelism of the next operator instead.',
      );
    }
    node.parallelism = parallelism;
    return this;
  }

  /** Its name in plans, metrics and errors. */
  name(name: string): this {
    this.nodeFor('name').name = checkText('A name', name);
    return this;
  }

  /** An identity that stays the same when the job is edited. */
  uid(uid: string): this {
    this.nodeFor('uid').uid = checkText('A uid', uid);
    return this;
  }

  /** Gives it, and the operators after it, threads that they share only with others of this group. */
  slotSharingGroup(name: string): this {
    this.nodeFor('slotSharingGroup').slotGroup = checkText("A slot sharing group's name", name);
    return this;
  }

  /** Keeps it out of the previous operator's thread. */
  startNewChain(): this {
    this.nodeFor('startNewChain').chaining = 'head';
    return this;
  }

  /** Gives it threads of its own. */
  disableChaining(): this {
    this.nodeFor('disableChaining').chaining = 'never';
    return this;
  }

  /** @internal */
  protected nodeFor(method: string): GraphNode {
    if (this.#node) return this.#node;
    throw new PlanError(
      `${method}() applies to a source, an operator or a sink, not to a partitioning or a union. ` +
        'Move it directly after one.',
    );
  }
}

/** The end of a stream. */
export class DataSink extends OperatorSettings {}
