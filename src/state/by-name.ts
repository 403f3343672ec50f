/** States by name, none of which is ever replaced. Functions ask for the same one with every record. */
export class ByName<V> extends Map<string, V> {
  #lastName = '';
  #last: V | undefined = undefined;

  override get(name: string): V | undefined {
    if (name === this.#lastName && this.#last !== undefined) return this.#last;
    this.#lastName = name;
    return (this.#last = super.get(name));
  }
}
