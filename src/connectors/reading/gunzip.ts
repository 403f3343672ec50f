/** Unpacks every member of a gzip stream. zlib alone takes a zero byte after one for the end of all. */
export async function* gunzip(
  packed: AsyncIterator<Buffer> | Iterator<Buffer>,
  chunkSize: number,
): AsyncGenerator<Buffer> {
  // Loaded on demand, as every thread of every job loads this module.
  const zlib = process.getBuiltinModule('node:zlib');
  const next = async (): Promise<Buffer | undefined> => (await packed.next()).value;
  let chunk = await next();
  do {
    const members = zlib.createGunzip({ chunkSize });
    let fed = 0;
    const feed = async (): Promise<void> => {
      for (; chunk !== undefined; chunk = await next()) {
        fed += chunk.length;
        await new Promise((resolve) => members.write(chunk, resolve));
        if (members.bytesWritten < fed || members.destroyed) return;
      }
      members.end();
    };
    feed().catch((error) => members.destroy(error));
    yield* members;
    chunk = chunk?.subarray(members.bytesWritten - fed);
    for (; chunk !== undefined; chunk = await next()) {
      const start = chunk.findIndex((byte) => byte !== 0);
      if (start < 0) continue;
      chunk = chunk.subarray(start);
      break;
    }
  } while (chunk !== undefined);
}
