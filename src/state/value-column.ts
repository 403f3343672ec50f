import { Column } from './column.js';
import type { ValueState } from './types.js';
import { stored } from './values.js';

export class ValueColumn<T> extends Column<T> implements ValueState<T> {
  readonly kind = 'valueState';

  get(): T | undefined {
    return this.read();
  }

  set(value: T | undefined): void {
    if (value === undefined) return this.clear();
    const { cells } = this;
    const slot = this.slots.find();
    if (slot < 0 || slot >= cells.length || cells[slot] === undefined) {
      this.fill(stored(value), this.deadline());
      return;
    }
    cells[slot] = stored(value);
    if (this.ttlMs !== 0) this.due[slot] = this.deadline();
  }

  protected restoreItem(value: unknown, deadline: number): void {
    this.fill(value as T, deadline);
  }

  protected itemsOf(value: T): unknown[] {
    return [value];
  }

  protected deadlinesOf(_value: T, slot: number): number[] {
    return [this.due[slot]];
  }

  protected trim(): undefined {
    return undefined;
  }
}
