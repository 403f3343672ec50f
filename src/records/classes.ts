import { PlanError, show } from '../core/errors.js';

export type Class = abstract new (...args: never[]) => object;

export const enum ClassId {
  Plain,
  NoPrototype,
}

/** Built-ins whose hidden contents the library codec carries, so that subclasses can be registered. */
const CARRIED_BASES: readonly Class[] = [Array, Map, Set, Date, RegExp, Error];

/** The prototypes that records may have. Every thread numbers them alike, by order of registration. */
export class ClassTable {
  readonly #prototypes: (object | null)[] = [Object.prototype, null];

  register(type: Class): void {
    if (typeof type !== 'function' || typeof type.prototype !== 'object') {
      throw new PlanError(`registerClass takes a class, but got ${show(type)}.`);
    }
    if (hidesState(type)) {
      throw new PlanError(
        `Class ${type.name} cannot be registered: it has private (#) or native state, which cannot be read ` +
          'from outside and would be lost. Use ordinary fields, or map its instances to plain objects.',
      );
    }
    if (this.idOf(type.prototype) < 0) this.#prototypes.push(type.prototype);
  }

  /** -1 if the prototype is not registered. */
  idOf(prototype: object | null): number {
    return this.#prototypes.indexOf(prototype);
  }

  /** As `idOf`, but only for classes whose instances are nothing more than their fields. */
  ordinaryIdOf(prototype: object | null): number {
    const id = this.idOf(prototype);
    const special = id > ClassId.NoPrototype && CARRIED_BASES.some((b) => prototype instanceof b);
    return special ? -1 : id;
  }

  prototypeOf(id: number): object | null | undefined {
    return this.#prototypes[id];
  }

  get names(): string[] {
    return this.#prototypes.map((prototype) => prototype?.constructor.name ?? '');
  }
}

function hidesState(type: Class): boolean {
  if (type === Function.prototype || (type as unknown) === Object) return false;
  if (CARRIED_BASES.includes(type) || Object.getPrototypeOf(type) === Error) {
    if (type.toString().includes('[native code]')) return false;
  }
  // The second and third forms are what compilers turn private fields into.
  const hidden = /\bthis\.#|__privateAdd\(|__classPrivateField|\{\s*\[native code\]/;
  return hidden.test(type.toString()) || hidesState(Object.getPrototypeOf(type));
}
