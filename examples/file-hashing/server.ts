// A web server that runs a job for each `POST /backups`, and answers other requests meanwhile.
import { randomUUID } from 'node:crypto';
import { createServer, type Server } from 'node:http';
import { join } from 'node:path';
import { backup, type Backup } from './job.js';

type Settings = Omit<Backup, 'manifest'> & { manifests: string };

export function backupServer({ manifests, uploadUrl, ...settings }: Settings): Server {
  return createServer(async (request, response) => {
    if (request.url === '/health') return void response.end('ok');
    if (request.url !== '/backups' || request.method !== 'POST') {
      return void response.writeHead(404).end();
    }

    const dropped = new AbortController();
    response.on('close', () => dropped.abort());
    const id = randomUUID();
    const manifest = join(manifests, `${id}.jsonl`);
    try {
      const params = { ...settings, manifest, uploadUrl: `${uploadUrl}/${id}` };
      await backup.execute(params, { signal: dropped.signal });
      response.end(JSON.stringify({ id, manifest }));
    } catch (error) {
      if (!dropped.signal.aborted) response.writeHead(500).end((error as Error).message);
    }
  });
}
