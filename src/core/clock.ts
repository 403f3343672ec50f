/** As `performance.now()`. Reaching that through the global goes by way of a getter each time. */
export const clockMs: () => number = performance.now.bind(performance);
