import { StandardStream, type StreamSharing } from '../connectors/standard-streams.js';

type Callback = (error?: Error | null) => void;

/**
 * Sends this thread's `console` and `process.stdout` straight to the file descriptors, after
 * whatever `print` has buffered.
 */
export function redirectConsole(sharing: StreamSharing, flushPrinted: () => void): void {
  for (const [stream, fd] of [
    [process.stdout, 1],
    [process.stderr, 2],
  ] as const) {
    // A log line that nobody reads is no reason to end a job.
    const direct = new StandardStream(fd, sharing, () => {});
    stream.write = (
      chunk: string | Uint8Array,
      second?: BufferEncoding | Callback,
      third?: Callback,
    ) => {
      const encoding = typeof second === 'string' ? second : undefined;
      const callback = typeof second === 'function' ? second : third;
      flushPrinted();
      direct.write(typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk);
      if (callback) process.nextTick(callback);
      return true;
    };
  }
}
