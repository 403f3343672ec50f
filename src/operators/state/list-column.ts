import { show } from '../../core/errors.js';
import { Column } from './column.js';
import type { ListState } from './types.js';
import { stored } from './values.js';

/** With a time to live, each item in a cell is followed by its deadline. */
export class ListColumn<T> extends Column<unknown[]> implements ListState<T> {
  readonly kind = 'listState';

  get length(): number {
    return (this.read()?.length ?? 0) / (this.ttlMs === 0 ? 1 : 2);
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

  restoreItem(item: unknown, deadline: number): void {
    const cell = this.read();
    if (cell === undefined) this.fill(this.ttlMs === 0 ? [item] : [item, deadline], deadline);
    else if (this.ttlMs === 0) cell.push(item);
    else cell.push(item, deadline);
  }

  protected itemsOf(cell: unknown[]): T[] {
    return (this.ttlMs === 0 ? cell.slice() : cell.filter((_, at) => at % 2 === 0)) as T[];
  }

  protected deadlinesOf(cell: unknown[]): number[] {
    return cell.filter((_, at) => at % 2 === 1) as number[];
  }

  protected trim(cell: unknown[], now: number): number | undefined {
    let expired = 0;
    while (expired < cell.length && (cell[expired + 1] as number) <= now) expired += 2;
    cell.splice(0, expired);
    return cell[1] as number | undefined;
  }
}

function listed<T>(method: string, items: Iterable<T>): T[] {
  if (typeof items === 'object' && items?.[Symbol.iterator]) return [...items];
  throw new TypeError(
    `A list state's ${method} takes an array or another iterable, but got ${show(items)}. Use add for one item.`,
  );
}
