import { LAST_CHUNK, Signal } from '../core/flow.js';
import type { PlanNode } from '../graph/plan.js';
import type { OperatorLife } from '../operators/operator.js';
import type { ClassTable } from '../records/classes.js';
import { OperatorChain } from './chain.js';
import { closeAll } from './closing.js';
import { advanceTime, call, callAndWait, type Hosted, markRunning } from './hosted.js';
import { type TaskControl, type TaskPorts, type Turns, Waiting } from './ports.js';
import { RecordLoop } from './record-loop.js';
import { Snapshots } from './snapshots.js';

/** Takes one parallel instance of a chain through its life: `open`, records and checkpoints, `end`, `close`. */
export class Task {
  readonly chain: OperatorChain;
  isOpen = false;
  /** `stop()` ended its source early. */
  wasStopped = false;
  readonly #control: TaskControl;
  readonly #loop: RecordLoop;
  readonly #snapshots: Snapshots;
  readonly #opened: Hosted[] = [];
  /** The latest checkpoint that it has saved its state for, and that its operators know to be on disk. */
  #taken: number;
  #announced = 0;
  /** Whether any operator wants to know. */
  readonly #announces: boolean;

  constructor(head: PlanNode, classes: ClassTable, ports: TaskPorts) {
    const { checkpoints } = (this.#control = ports.control);
    const { operators } = (this.chain = new OperatorChain(head, classes, ports));
    this.#loop = new RecordLoop(this.chain, ports.control);
    this.#snapshots = new Snapshots(
      operators,
      classes,
      checkpoints?.restored,
      () => this.recordsIn > 0,
    );
    this.#taken = checkpoints?.resumedFrom ?? 0;
    this.#announces = operators.some(({ operator }) => operator.afterCheckpoint);
  }

  get recordsIn(): number {
    return this.#loop.recordsIn;
  }

  /** Each `next()` is one turn. It does not throw; failures go to the control port. */
  *run(): Turns {
    try {
      this.#snapshots.restore();
      yield* this.#open();
      yield* this.#announce();
      const mustStop = (): boolean =>
        this.#isOver || this.#dueBarrier !== undefined || this.#hasNews;
      while (!this.#isOver) {
        yield* this.#loop.run(mustStop);
        if (!this.#isOver) yield* this.#checkpoint();
      }
      if (!this.#isSuspended) yield* this.#end();
      yield* this.#awaitLastCheckpoint();
    } catch (error) {
      this.#control.fail(error, this.chain.operators[0].host.name);
    }
    this.chain.input?.close();
    yield* closeAll(this.#control, this.#opened);
    for (const output of this.chain.outputs) output.close();
  }

  /** Passes on what the operators and outputs have buffered. Returns whether nothing is left. */
  flush(): boolean {
    for (const hosted of this.#opened) if (hosted.operator.flush) call(hosted, 'flush');
    let isFlushed = true;
    for (const output of this.chain.outputs) isFlushed = output.flush() && isFlushed;
    return isFlushed;
  }

  get #isOver(): boolean {
    const { source, input, isClosed } = this.chain;
    if ((source ?? input!).done || isClosed() || this.#isSuspended) return true;
    return this.#endsSource && source !== undefined && !source.owesRecords;
  }

  /** With checkpoints, a stop leaves the sources where they are instead. */
  get #endsSource(): boolean {
    return this.#control.isStopping && this.#control.checkpoints === undefined;
  }

  /** The job stops at the checkpoint that this task has just taken. */
  get #isSuspended(): boolean {
    return this.#taken > 0 && this.#taken === this.#control.checkpoints!.last;
  }

  /** The id of the checkpoint that must be taken before another record, if one must. */
  get #dueBarrier(): number | undefined {
    const { checkpoints } = this.#control;
    if (checkpoints === undefined) return undefined;
    const { source, input } = this.chain;
    if (source === undefined) return input!.barrier;
    const { requested } = checkpoints;
    return requested > this.#taken && !source.owesRecords ? requested : undefined;
  }

  get #hasNews(): boolean {
    return this.#announces && (this.#control.checkpoints?.completed ?? 0) > this.#announced;
  }

  /** Downstream first, so that an operator may emit as it opens. */
  *#open(): Turns {
    for (const hosted of this.chain.operators.toReversed()) {
      this.#control.beginTurn();
      this.#opened.unshift(hosted);
      yield* callAndWait(this.#control, hosted, 'open');
    }
    this.isOpen = true;
  }

  *#checkpoint(): Turns {
    const { operators, input, outputs } = this.chain;
    yield* this.#loop.drain();
    yield* this.#announce();
    if (this.#dueBarrier === undefined) return;
    yield* callAndWait(this.#control, operators[0], 'settlePosition');
    yield* this.#loop.drain();
    const id = this.#dueBarrier;
    if (id === undefined) return;
    yield* this.#prepareBarrier(id);
    // The barrier goes first, so that the next task can save its state while this one does.
    for (const output of outputs) output.signal(Signal.Barrier, id);
    this.flush();
    this.#control.checkpoints!.save(this.#snapshots.save(false), (this.#taken = id));
    input?.passBarrier();
  }

  /** Resumes no operator, so nothing new is emitted between an operator's preparing and the barrier. */
  *#prepareBarrier(id: number): Turns {
    yield* this.#callAll('beforeBarrier', id);
    if (this.#control.checkpoints) this.#snapshots.assertDrained();
  }

  *#announce(id = this.#control.checkpoints?.completed ?? 0): Turns {
    if (id <= this.#announced) return;
    this.#announced = id;
    yield* this.#callAll('afterCheckpoint', id);
  }

  /** Stays until its last state is on disk, if an operator must hear of that or a barrier may be queued. */
  *#awaitLastCheckpoint(): Turns {
    const { checkpoints } = this.#control;
    const id = this.#taken + (this.#isSuspended ? 0 : 1);
    if (checkpoints && !this.#announces && !this.#isSuspended) return;
    const isOver = (): boolean => checkpoints === undefined || checkpoints.completed >= id;
    while (!isOver()) {
      yield { reason: Waiting.ForInput, isOver };
      this.#control.beginTurn();
    }
    yield* this.#announce(id);
  }

  *#end(): Turns {
    const { operators, source, input, outputs } = this.chain;
    input?.close();
    this.wasStopped = this.#endsSource && source?.done === false;
    yield* this.#loop.drain();
    for (const output of outputs) output.signal(Signal.ChunkStart, LAST_CHUNK);
    for (const hosted of operators) {
      yield* this.#loop.drain();
      if (hosted.host.out.isClosed() || this.#snapshots.hasEnded(hosted)) continue;
      markRunning(hosted);
      advanceTime(hosted, Infinity);
      yield* callAndWait(this.#control, hosted, 'end');
    }
    yield* this.#loop.drain();
    yield* this.#prepareBarrier(this.#taken + 1);
    this.#control.checkpoints?.save(this.#snapshots.save(true));
    for (const output of outputs) output.end();
    yield* this.#loop.drain();
    this.flush();
  }

  *#callAll(method: keyof OperatorLife, id: number): Turns {
    for (const hosted of this.chain.operators)
      yield* callAndWait(this.#control, hosted, method, id);
  }
}
