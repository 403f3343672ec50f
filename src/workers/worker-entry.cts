// piscina tries require() first, and under a loader such as tsx that would make a second copy of
// the library. So this entry is CommonJS, and reaches the real one by import().
export = async (task: import('./protocol.js').WorkerTask): Promise<void> =>
  (await import('./worker.js')).default(task);
