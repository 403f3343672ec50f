import { availableParallelism, cpus } from 'node:os';

export function describeMachine(): string {
  const model = cpus()[0]?.model ?? process.arch;
  return `Node ${process.versions.node}, ${availableParallelism()} cores, ${model}`;
}
