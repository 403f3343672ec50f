import { clockMs } from '../core/clock.js';
import { Attention } from '../core/flow.js';
import type { OperatorLife } from '../operators/operator.js';
import type { OperatorChain } from './chain.js';
import { call, type Hosted, markRunning } from './hosted.js';
import { type TaskControl, type Turns, type Wait, Waiting } from './ports.js';

const LARGEST_BUDGET = 1 << 16;
/** What follows a pause this long may be far slower than what came before it. */
const PAUSE_MS = 20;

const NEXT_TURN: Wait = { reason: Waiting.ForTurn, isOver: () => true };

type Waits = Readonly<Record<'forRecords' | 'forResults' | 'forOperator', Wait>>;

/** Moves records through one chain, a turn at a time, and says what it waits for when it cannot. */
export class RecordLoop {
  recordsIn = 0;
  readonly #chain: OperatorChain;
  readonly #control: TaskControl;
  /** Downstream first. */
  readonly #resumable: readonly Hosted[];
  readonly #throttles: readonly OperatorLife[];
  /** The turn began with an output that was full. */
  #lacksRoom = false;
  /** How many resumable operators had lost their readers as the turn began. */
  #unwantedBefore = 0;
  /** The last move was not allowed to read. */
  #wasBarred = false;
  #budget = 1;

  constructor(chain: OperatorChain, control: TaskControl) {
    this.#chain = chain;
    this.#control = control;
    this.#resumable = chain.operators.filter(({ operator }) => operator.resume).reverse();
    this.#throttles = chain.operators
      .map(({ operator }) => operator)
      .filter((one) => one.takesInput);
  }

  /** Goes on until `mustStop()`. */
  *run(mustStop: () => boolean): Turns {
    const control = this.#control;
    const { input } = this.#chain;
    const isOver = (): boolean =>
      mustStop() || ((input?.hasInput() ?? this.#wasBarred) && this.#mayRead());
    const moveOne = (): Wait => (mustStop() ? NEXT_TURN : this.#waitAfter(this.#move(1), waits));
    // An async source needs two polls: one to push its record, and one to ask for the next.
    const step = (): boolean => {
      const next = moveOne();
      return (next === NEXT_TURN ? moveOne() : next) === wait;
    };
    const waits: Waits = {
      forRecords: { reason: input ? Waiting.ForInput : Waiting.ForSource, isOver, step },
      forResults: { reason: Waiting.ForPromise, isOver, step },
      forOperator: { ...this.#forOperator, step },
    };
    let wait = NEXT_TURN;
    let turnStart = clockMs();
    let now = turnStart;
    while (!mustStop()) {
      const start = now;
      const count = this.#move(this.#budget);
      now = clockMs();
      this.#account(count, now - start);
      wait = this.#waitAfter(count, waits);
      const hasTime =
        now - turnStart < control.turnMs && control.attention[Attention.EndTurn] === 0;
      if (wait === NEXT_TURN && hasTime) continue;
      yield wait;
      turnStart = control.turnStartedAt;
      if (wait !== waits.forRecords) input?.spent?.(turnStart - now);
      else if (input && turnStart - now > PAUSE_MS) this.#budget = 1;
      now = turnStart;
    }
  }

  /** Waits until no operator has work put off or in flight, and the outputs have room. */
  *drain(): Turns {
    while (!this.#resume() || this.#pending()) yield this.#whileHeld(this.#forOperator);
  }

  #move(budget: number): number {
    this.#wasBarred = !this.#mayRead();
    return this.#resume() && !this.#wasBarred ? this.#poll(budget) : 0;
  }

  #waitAfter(count: number, waits: Waits): Wait {
    if (this.#control.held) return this.#whileHeld(waits.forOperator);
    if (count > 0) return NEXT_TURN;
    return this.#pending() ? waits.forResults : waits.forRecords;
  }

  #poll(budget: number): number {
    const { source, input, operators } = this.#chain;
    markRunning(operators[0]);
    const count = (source ?? input!).poll(budget);
    this.recordsIn += count;
    return count;
  }

  #account(count: number, ms: number): void {
    this.#chain.input?.spent?.(ms);
    const { turnMs } = this.#control;
    if (count > 0 && ms > turnMs) this.#budget = Math.ceil((count * turnMs) / ms);
    else if (count === this.#budget) this.#budget = Math.min(count * 2, LARGEST_BUDGET);
  }

  #mayRead(): boolean {
    const { source } = this.#chain;
    if (source !== undefined && this.#control.isStopping && !source.owesRecords) return false;
    return this.#control.mayRead() && this.#throttles.every((operator) => operator.takesInput!());
  }

  /** Continues work that was put off. Returns whether the chain can take new records. */
  #resume(): boolean {
    const control = this.#control;
    control.beginTurn();
    this.#unwantedBefore = this.#countUnwanted();
    this.#lacksRoom = !this.#hasRoom();
    if (this.#lacksRoom) control.hold();
    for (let i = 0; i < this.#resumable.length && !control.held; i++) {
      if (!this.#resumable[i].host.out.isClosed()) call(this.#resumable[i], 'resume');
    }
    return !control.held;
  }

  #whileHeld(forOperator: Wait): Wait {
    if (this.#lacksRoom) return this.#forRoom;
    const waiting = this.#resumable.find(({ operator }) => operator.pending?.());
    if (waiting) markRunning(waiting);
    return forOperator;
  }

  readonly #forRoom: Wait = { reason: Waiting.ForRoom, isOver: () => this.#hasRoom() };

  /** An operator whose readers have gone is not resumed, so that ends its hold too. */
  readonly #forOperator: Wait = {
    reason: Waiting.ForPromise,
    isOver: () => this.#countUnwanted() !== this.#unwantedBefore,
  };

  #hasRoom(): boolean {
    let hasRoom = true;
    for (const output of this.#chain.outputs) hasRoom = output.hasRoom() && hasRoom;
    return hasRoom;
  }

  #countUnwanted(): number {
    let count = 0;
    for (const { host } of this.#resumable) if (host.out.isClosed()) count++;
    return count;
  }

  #pending(): boolean {
    return this.#resumable.some(
      ({ operator, host }) => operator.pending?.() && !host.out.isClosed(),
    );
  }
}
