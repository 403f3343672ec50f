import type { Plan } from './plan.js';

/** The files that a plan's sources read. A source that cannot find its own says so when it runs. */
export async function inputFilesOf({ nodes }: Plan): Promise<string[]> {
  const lists = nodes.map(({ node }) =>
    node.role === 'source' ? node.definition.inputFiles?.().catch(() => []) : undefined,
  );
  return (await Promise.all(lists)).flatMap((files) => files ?? []);
}
