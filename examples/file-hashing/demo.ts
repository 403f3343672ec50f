// Makes a tree of files, and asks the server for two backups at once to an unreliable store.
//   npx jiti examples/file-hashing/demo.ts
import { randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listen, mockStore } from './mock-store.js';
import { backupServer } from './server.js';

const folder = await mkdtemp(join(tmpdir(), 'millrace-'));
const root = join(folder, 'files');
for (let n = 0; n < 15; n++) {
  const branch = join(root, `folder-${n % 3}`);
  await mkdir(branch, { recursive: true });
  await writeFile(join(branch, `${2 ** n}k.bin`), Buffer.alloc(1024 * 2 ** n, randomBytes(1024)));
}

const store = mockStore((name, attempt) =>
  attempt === 1 && name.includes('folder-1') ? 'refuse' : 'accept',
);
const uploadUrl = await listen(store.server);
const server = backupServer({ root, uploadUrl, manifests: folder, timeoutMs: 60_000 });
const url = await listen(server);

async function requestBackup(): Promise<string> {
  const response = await fetch(`${url}/backups`, { method: 'POST' });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return readFile(JSON.parse(text).manifest, 'utf8');
}

try {
  const [manifest] = await Promise.all([requestBackup(), requestBackup()]);
  const attempts = [...store.attempts.values()].reduce((sum, count) => sum + count);
  console.log(`${manifest}${store.hashes.size} uploads took ${attempts} attempts.`);
} finally {
  for (const each of [server, store.server]) each.close().closeAllConnections();
  await rm(folder, { recursive: true });
}
