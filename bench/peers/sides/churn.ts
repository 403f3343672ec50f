/** Work for the processor alone. Each step needs the one before, so none can be skipped. */
export function churn(seed: number, steps: number): number {
  let x = seed | 0;
  for (let step = 0; step < steps; step++) x = (Math.imul(x ^ (x >>> 15), 0x2c1b3c6d) + step) | 0;
  return x;
}

let stepsPerMicrosecond: number | undefined;

/** The steps that take this long on this machine, by the fastest of several trials. */
export function stepsFor(microseconds: number): number {
  const steps = 5_000_000;
  const trial = (_: unknown, seed: number): number => {
    const started = performance.now();
    const result = churn(seed, steps);
    // Using the result keeps V8 from dropping the call.
    return result === seed ? 0 : steps / (performance.now() - started) / 1000;
  };
  stepsPerMicrosecond ??= Math.max(...Array.from({ length: 10 }, trial));
  return Math.round(microseconds * stepsPerMicrosecond);
}

/** The piscina task: maps a batch of numbers in place. */
export function churnBatch({ batch, steps }: { batch: Float64Array; steps: number }): Float64Array {
  for (let i = 0; i < batch.length; i++) batch[i] = churn(batch[i], steps);
  return batch;
}
