// Hashes, compresses and uploads a tree of files, and writes a manifest in the order of their paths.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { request } from 'node:http';
import { relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { defineJob } from 'millrace';

export interface Backup {
  root: string;
  uploadUrl: string;
  manifest: string;
  /** For one attempt at one file, so it must allow for the largest. */
  timeoutMs: number;
}

/** One pass in small pieces, so a file may be larger than memory. */
async function upload(file: string, url: string, signal: AbortSignal) {
  const hash = createHash('sha256');
  const source = createReadStream(file).on('data', (chunk) => hash.update(chunk));
  const put = request(url, { method: 'PUT', signal });
  const [[response]] = await Promise.all([
    once(put, 'response'),
    pipeline(source, createGzip(), put, { signal }),
  ]);
  response.resume();
  if (response.statusCode !== 201) throw new Error(`${url} answered ${response.statusCode}.`);
  return { bytes: source.bytesRead, sha256: hash.digest('hex') };
}

export const backup = defineJob(import.meta.url, (env, params: Backup) => {
  env
    .listFiles(params.root)
    .balance()
    .mapAsync(
      async (file, { signal }) => {
        const path = relative(params.root, file);
        const url = `${params.uploadUrl}/${encodeURIComponent(path)}`;
        return { path, ...(await upload(file, url, signal)) };
      },
      { concurrency: 4, timeoutMs: params.timeoutMs, retries: 3 },
    )
    .inOrder()
    .writeJsonLines(params.manifest);
});
