// Stands in for a storage service. It keeps only the hash of each upload, once unpacked.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';

type Answer = 'accept' | 'refuse' | 'stall';
type Decide = (name: string, attempt: number, request: IncomingMessage) => Answer | Promise<Answer>;

export function mockStore(decide: Decide) {
  const attempts = new Map<string, number>();
  const hashes = new Map<string, string>();
  const server = createServer(async (request, response) => {
    try {
      const name = decodeURIComponent(request.url!.slice(1));
      const attempt = (attempts.get(name) ?? 0) + 1;
      attempts.set(name, attempt);
      const hash = createHash('sha256');
      await pipeline(request, createGunzip(), hash);
      const answer = await decide(name, attempt, request);
      if (answer === 'accept') hashes.set(name, hash.digest('hex'));
      if (answer !== 'stall') response.writeHead(answer === 'accept' ? 201 : 503).end();
    } catch {
      response.writeHead(400).end(); // The upload was cut off, or was not gzip.
    }
  });
  return { server, attempts, hashes };
}

/** Listens on a free port of this machine only, and gives the URL. */
export async function listen(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
