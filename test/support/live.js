import { PassThrough } from 'node:stream';

/**
 * Streams a job whose inputs the test writes to, and cancels it when the test `t` ends.
 * `results` holds what `until` and `finish` have read so far.
 */
export function liveRun(t, job, params, names, options = {}) {
  const inputs = Object.fromEntries(
    names.map((name) => [name, new PassThrough({ objectMode: true })]),
  );
  const run = job.stream(params, { parallelism: 2, ...options, inputs });
  const over = Promise.allSettled([run.result]);
  t.after(() => {
    run.cancel();
    return over;
  });
  const output = run[Symbol.asyncIterator]();
  const results = [];
  return {
    ...inputs,
    run,
    results,
    /** Gives the first result that `matches`, once there is one. */
    async until(matches) {
      while (!results.some(matches)) {
        const { done, value } = await output.next();
        if (done) throw new Error(`The job ended with no result that matches ${matches}.`);
        results.push(value);
      }
      return results.find(matches);
    },
    /** Ends the inputs, and gives all results. */
    async finish() {
      for (const input of Object.values(inputs)) input.end();
      for await (const value of output) results.push(value);
      return results;
    },
  };
}
