/** The result of `work`, or `undefined` if it fails with one of these error codes. */
export function ignoring<T>(codes: readonly string[], work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: NodeJS.ErrnoException) => {
    if (codes.includes(error.code!)) return undefined;
    throw error;
  });
}

export function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  return ignoring(['ENOENT'], work);
}

/** An error that keeps its cause's `code`, such as `ENOSPC`, for callers to test. */
export function withCodeOf(cause: unknown, message: string, type = Error as ErrorType): Error {
  const { code } = cause as NodeJS.ErrnoException;
  return Object.assign(new type(message, { cause }), code && { code });
}

export type ErrorType = new (message: string, options: ErrorOptions) => Error;
