import type { Step } from '../operators/operator.js';
import { Activity, Gauge } from './board.js';
import type { RunningChain } from './chain.js';
import { callStep, type HostedStep, signpost } from './hosted-step.js';
import type { InputGate } from './input-gate.js';
import type { Scheduler } from './scheduler.js';

/** The loop aims to come round this often, by adjusting how many records it asks for. */
const TURN_MS = 0.5;
const LARGEST_BUDGET = 1 << 16;

/** What the loop asks its subtask between turns. Whoever changes an answer must ring the doorbell. */
interface LoopOwner {
  readonly isOver: () => boolean;
  readonly mayRead: () => boolean;
  /** Something must be done before the next record. */
  readonly hasDuty: () => boolean;
  readonly doDuty: () => Promise<void>;
}

/** Moves records through one subtask's chain, a turn at a time, and sleeps when it cannot. */
export class Loop {
  readonly #running: RunningChain;
  readonly #scheduler: Scheduler;
  readonly #gauges: Float64Array;
  readonly #owner: LoopOwner;
  readonly #gate: InputGate | undefined;
  /** Downstream first. */
  readonly #resumable: readonly HostedStep[];
  readonly #throttles: readonly Step[];
  /** In the last turn, something other than its output kept it from reading. */
  #keptWaiting = false;
  /** How many resumable steps had lost their readers as the turn began. A loss during it rings no bell. */
  #unwantedBefore = 0;
  /** The turn began with frames queued behind a full ring. */
  #lacksRoom = false;
  #budget = 1;
  #now = 0;

  constructor(running: RunningChain, scheduler: Scheduler, gauges: Float64Array, owner: LoopOwner) {
    this.#running = running;
    this.#scheduler = scheduler;
    this.#gauges = gauges;
    this.#owner = owner;
    this.#gate = running.gate;
    this.#resumable = running.steps.filter(({ step }) => step.resume).reverse();
    this.#throttles = running.steps.map(({ step }) => step).filter((step) => step.takesInput);
  }

  async run(): Promise<void> {
    const scheduler = this.#scheduler;
    const gate = this.#gate;
    const { isOver, hasDuty, doDuty } = this.#owner;
    const hasInput = (): boolean => (gate?.hasInput() ?? this.#keptWaiting) && this.#mayRead();
    const hasWork = (): boolean => isOver() || hasDuty() || hasInput();
    while (!isOver()) {
      if (hasDuty()) {
        await doDuty();
        continue;
      }
      const moved = this.#turn();
      if (scheduler.mustYield(this.#now)) await scheduler.yield();
      else if (scheduler.held) await this.#waitWhileHeld();
      else if (moved || isOver()) continue;
      else if (gate && !this.#pending() && scheduler.waitBriefly(hasWork)) continue;
      else {
        await scheduler.sleep(this.#pending() ? Activity.Busy : Activity.Idle, hasWork);
        // What follows a pause may be far slower than what came before it.
        if (gate) this.#budget = 1;
      }
    }
  }

  /** Waits until no step has work put off or in flight. */
  async drain(): Promise<void> {
    while (!this.#resume() || this.#pending()) {
      const now = performance.now();
      this.#scheduler.flushIfDue(now);
      if (this.#scheduler.mustYield(now)) await this.#scheduler.yield();
      else await this.#waitWhileHeld();
    }
  }

  /** Takes no more input, but still moves on what is queued for the rings. */
  async idleUntil(isOver: () => boolean): Promise<void> {
    while (!isOver()) {
      this.#scheduler.beginTurn();
      await this.#scheduler.sleep(Activity.Idle, isOver);
    }
  }

  /** Returns whether any record came in. */
  #turn(): boolean {
    const start = performance.now();
    const blockedBefore = this.#gauges[Activity.Blocked];
    this.#keptWaiting = !this.#mayRead();
    const count = this.#resume() && !this.#keptWaiting ? this.#poll() : 0;
    this.#now = performance.now();
    this.#gauges[Gauge.RecordsIn] += count;
    this.#gate?.spent(this.#now - start);
    const busyMs = this.#now - start - (this.#gauges[Activity.Blocked] - blockedBefore);
    if (count > 0 && busyMs > TURN_MS) this.#budget = Math.ceil((count * TURN_MS) / busyMs);
    else if (count === this.#budget) this.#budget = Math.min(count * 2, LARGEST_BUDGET);
    this.#scheduler.flushIfDue(this.#now);
    return count > 0;
  }

  #poll(): number {
    signpost(this.#scheduler, this.#running.steps[0]);
    return this.#running.input.poll(this.#budget);
  }

  #mayRead(): boolean {
    return this.#owner.mayRead() && this.#throttles.every((step) => step.takesInput!());
  }

  /** Continues work that was put off. Returns whether the chain can take new records. */
  #resume(): boolean {
    const scheduler = this.#scheduler;
    scheduler.beginTurn();
    this.#unwantedBefore = this.#countUnwanted();
    this.#lacksRoom = !this.#drainWriters();
    if (this.#lacksRoom) scheduler.hold();
    for (let i = 0; i < this.#resumable.length && !scheduler.held; i++) {
      if (!this.#resumable[i].host.out.isClosed()) callStep(this.#resumable[i], 'resume');
    }
    return !scheduler.held;
  }

  async #waitWhileHeld(): Promise<void> {
    const start = performance.now();
    const blocked = this.#lacksRoom;
    signpost(
      this.#scheduler,
      this.#resumable.find(({ step }) => step.pending?.()),
    );
    const isReady = (): boolean =>
      (blocked && this.#drainWriters()) || this.#countUnwanted() !== this.#unwantedBefore;
    await this.#scheduler.sleep(blocked ? Activity.Blocked : Activity.Busy, isReady);
    this.#gate?.spent(performance.now() - start);
  }

  #countUnwanted(): number {
    let count = 0;
    for (const { host } of this.#resumable) if (host.out.isClosed()) count++;
    return count;
  }

  #drainWriters(): boolean {
    let drained = true;
    for (const writer of this.#running.writers) drained = writer.drainQueues() && drained;
    return drained;
  }

  #pending(): boolean {
    return this.#resumable.some(({ step, host }) => step.pending?.() && !host.out.isClosed());
  }
}
