import { show } from '../core/errors.js';
import { Column } from './column.js';
import type { ListState } from './types.js';
import { stored } from './values.js';

/**
 * With a time to live, a cell starts with the index of its first live item, and each item is followed
 * by its deadline. Expired items are cut off only once they are half of it, as that moves the rest.
 */
export class ListColumn<T> extends Column<unknown[]> implements ListState<T> {
  readonly kind = 'listState';

  get length(): number {
    const cell = this.read();
    if (cell === undefined) return 0;
    return this.ttlMs === 0 ? cell.length : (cell.length - (cell[0] as number)) / 2;
  }

  get(): T[] {
    const cell = this.read();
    return cell === undefined ? [] : this.itemsOf(cell);
  }

  [Symbol.iterator](): Iterator<T> {
    return this.get().values();
  }

  add(item: T): void {
    this.restoreItem(stored(item), this.deadline());
  }

  addAll(items: Iterable<T>): void {
    for (const item of listed('addAll', items)) this.add(item);
  }

  update(items: Iterable<T>): void {
    // They may be read from this very list.
    const list = listed('update', items);
    this.clear();
    for (const item of list) this.add(item);
  }

  protected restoreItem(item: unknown, deadline: number): void {
    const cell = this.read();
    if (cell === undefined) this.fill(this.ttlMs === 0 ? [item] : [1, item, deadline], deadline);
    else if (this.ttlMs === 0) cell.push(item);
    else cell.push(item, deadline);
  }

  protected itemsOf(cell: unknown[]): T[] {
    return (this.ttlMs === 0 ? cell.slice() : everyOther(cell, 0)) as T[];
  }

  protected deadlinesOf(cell: unknown[]): number[] {
    return everyOther(cell, 1) as number[];
  }

  protected trim(cell: unknown[], now: number): number | undefined {
    let first = cell[0] as number;
    for (; first < cell.length && (cell[first + 1] as number) <= now; first += 2)
      cell[first] = undefined;
    if (first * 2 > cell.length) first -= cell.splice(1, first - 1).length;
    cell[0] = first;
    return cell[first + 1] as number | undefined;
  }
}

function everyOther(cell: unknown[], offset: number): unknown[] {
  return cell.slice(cell[0] as number).filter((_, at) => at % 2 === offset);
}

function listed<T>(method: string, items: Iterable<T>): T[] {
  if (typeof items === 'object' && items?.[Symbol.iterator]) return [...items];
  throw new TypeError(
    `A list state's ${method} takes an array or another iterable, but got ${show(items)}. Use add for one item.`,
  );
}
