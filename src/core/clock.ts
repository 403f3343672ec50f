/** As `performance.now()`. Reaching that through the global goes by way of a getter each time. */
export const clockMs: () => number = performance.now.bind(performance);

/** Added to `clockMs()`, gives a time that all threads agree on. */
export const CLOCK_ORIGIN = performance.timeOrigin;
