/** A job as `defineJob` leaves it for a worker to find. */
export interface RegisteredJob<Graph> {
  readonly build: (params: unknown, inputs: ReadonlyMap<string, { isSync: boolean }>) => Graph;
  /** The text of the user's build function. */
  readonly source: string;
  /** Made by `defineJob`, for its stack. V8 formats that only if it is read. */
  readonly origin: Error;
}

interface Registry {
  /** By module URL, in order of definition. */
  readonly jobs: Map<string, RegisteredJob<unknown>[]>;
  /** Whether `isMain` has returned true, so that this thread may be running code that workers skip. */
  passedGuard?: boolean;
  /** Set while this thread imports a job's module; told if that import tries to start a job. */
  onStartWhileLoading?: (error: Error) => void;
}

// On globalThis, because a loader may give the job's module a second copy of the library.
const holder = globalThis as { [name: symbol]: Registry | undefined };
export const registry: Registry = (holder[Symbol.for('millrace.registry')] ??= { jobs: new Map() });
