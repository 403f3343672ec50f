import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { createJiti } from 'jiti';
import { deadline, range } from '../support/jobs.js';
import { SharedCount, SharedLatch } from '../support/latch.js';
import { scratchFolder } from '../support/paths.js';
import { JITI, linesOf } from './run.js';

const jiti = createJiti(import.meta.url);
const { listen, mockStore } = await jiti.import('../../examples/file-hashing/mock-store.ts');
const { backupServer } = await jiti.import('../../examples/file-hashing/server.ts');

/** Writes a tree whose first file is by far the largest, and gives its manifest. */
function writeTree(root) {
  return range(30, 10).map((n) => {
    const path = join(`folder ${Math.floor(n / 10)}`, `#${n} [é].bin`);
    const content = Buffer.alloc(n === 10 ? 3_000_000 : n * 100, `file ${n}`);
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
    const sha256 = createHash('sha256').update(content).digest('hex');
    return { path, bytes: content.length, sha256 };
  });
}

async function startServers(t, decide, timeoutMs = 120_000) {
  const [root, manifests] = [scratchFolder(t), scratchFolder(t)];
  const entries = writeTree(root);
  const store = mockStore(decide);
  const uploadUrl = await listen(store.server);
  const server = backupServer({ root, manifests, uploadUrl, timeoutMs });
  const url = await listen(server);
  t.after(() => [server, store.server].forEach((each) => each.close().closeAllConnections()));

  const post = (signal) => fetch(`${url}/backups`, { method: 'POST', signal });
  async function checkedBackup() {
    const response = await post();
    if (!response.ok) assert.fail(await response.text());
    const { id, manifest } = await response.json();
    assert.deepEqual(readFileSync(manifest, 'utf8').trimEnd().split('\n').map(JSON.parse), entries);
    for (const { path, sha256 } of entries) assert.equal(store.hashes.get(`${id}/${path}`), sha256);
  }
  return { url, store, manifests, post, checkedBackup };
}

test('file-hashing retries refused and stalled uploads', deadline, async (t) => {
  const decide = (name, attempt) => {
    if (name.includes('#11') && attempt === 1) return 'stall';
    return name.includes('#2') && attempt === 1 ? 'refuse' : 'accept';
  };
  const { checkedBackup } = await startServers(t, decide, 2500);
  await checkedBackup();
});

test('file-hashing runs two jobs at once and keeps answering', deadline, async (t) => {
  const [ids, running, release] = [new Set(), new SharedCount(), new SharedLatch()];
  const { url, checkedBackup } = await startServers(t, async (name) => {
    running.add(ids.add(name.split('/')[0]).size - running.value);
    await release.opened();
    return 'accept';
  });
  const both = Promise.all([checkedBackup(), checkedBackup()]);
  await Promise.race([running.reached(2), both]);
  assert.equal(await (await fetch(`${url}/health`)).text(), 'ok');
  release.open();
  await both;
});

test('file-hashing cancels the job of a dropped request', deadline, async (t) => {
  const [dropped, hangUps] = [new AbortController(), []];
  const { manifests, post } = await startServers(t, (_name, _attempt, { socket }) => {
    if (!socket.destroyed) hangUps.push(once(socket, 'close').catch(() => {}));
    dropped.abort();
    return 'stall';
  });
  await assert.rejects(post(dropped.signal), { name: 'AbortError' });
  // No attempt times out within the deadline, so only cancelling can end these.
  await Promise.all(hangUps);
  while (readdirSync(manifests).length > 0) await sleep(10, null, { signal: t.signal });
});

test('file-hashing reports an upload that keeps failing', deadline, async (t) => {
  const decide = (name) => (name.includes('#25') ? 'refuse' : 'accept');
  const { manifests, store, post } = await startServers(t, decide);
  const response = await post();
  assert.equal(response.status, 500);
  assert.match(await response.text(), /answered 503/);
  assert.equal(Math.max(...store.attempts.values()), 4);
  assert.deepEqual(readdirSync(manifests), []);
});

test('the file-hashing demo prints a manifest and ends', async () => {
  const lines = await linesOf([JITI, 'examples/file-hashing/demo.ts']);
  assert.match(lines.pop(), /^30 uploads took 40 attempts/);
  const paths = lines.map((line) => JSON.parse(line).path);
  assert.equal(paths.length, 15);
  assert.deepEqual(paths, paths.toSorted());
});
