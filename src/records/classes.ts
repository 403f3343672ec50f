import { PlanError, show } from '../core/errors.js';
import { baseOf } from './built-ins.js';

export type Class = abstract new (...args: never[]) => object;

export const enum ClassId {
  /** Only in a shape. */
  Tuple = -1,
  Plain,
  NoPrototype,
}

/** The prototypes that records may have. Every thread numbers them alike, by order of registration. */
export class ClassTable {
  readonly #prototypes: (object | null)[] = [Object.prototype, null];
  /** As `#prototypes`, with a gap for each class that extends a built-in such as Map. */
  readonly #ordinary: (object | null | undefined)[] = [...this.#prototypes];

  register(type: Class): void {
    if (typeof type !== 'function' || typeof type.prototype !== 'object') {
      throw new PlanError(`registerClass takes a class, but got ${show(type)}.`);
    }
    if (baseOf(type.prototype) === undefined) {
      throw new PlanError(
        `Class ${type.name} cannot be registered: it has private (#) or native state, which cannot be read ` +
          'from outside and would be lost. Use ordinary fields, or map its instances to plain objects.',
      );
    }
    if (this.idOf(type.prototype) >= 0) return;
    this.#prototypes.push(type.prototype);
    this.#ordinary.push(baseOf(type.prototype) === Object ? type.prototype : undefined);
  }

  /** -1 if the prototype is not registered. */
  idOf(prototype: object | null): number {
    return this.#prototypes.indexOf(prototype);
  }

  /** As `idOf`, but only for classes whose instances are nothing more than their fields. */
  ordinaryIdOf(prototype: object | null): number {
    return this.#ordinary.indexOf(prototype);
  }

  prototypeOf(id: number): object | null | undefined {
    return this.#prototypes[id];
  }

  get names(): string[] {
    return this.#prototypes.map((prototype) => prototype?.constructor.name ?? '');
  }
}
