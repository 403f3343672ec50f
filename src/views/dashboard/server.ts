import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, show } from '../../core/errors.js';
import { renderPage } from './page.js';
import { Recording, type WatchedJob } from './recording.js';

const LOOPBACK = '127.0.0.1';
/** Any port, for tunnels. Any other name may be a web site's, pointed at this machine by its DNS. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
const UPDATE_MS = 1000;
/** How long a page gets to take the job's last figures. */
const FAREWELL_MS = 1000;
const HEADERS = {
  'Cache-Control': 'no-store',
  'Content-Security-Policy': "frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
};

export interface DashboardOptions {
  /** @default a free one */
  readonly port?: number;
}

/** A read-only web server for one job, on the loopback address. */
export interface Dashboard {
  readonly url: string;
  /** Resolves once the port is free again. */
  readonly closed: Promise<void>;
  /** Shows this job, and closes when it ends. */
  watch(job: WatchedJob): void;
  /** Closes early. The job goes on. */
  close(): Promise<void>;
}

/**
 * Serves a live page of a running job until it ends.
 * @example
 * const handle = job.start();
 * console.error((await serveDashboard(handle)).url);
 * await handle.result;
 */
export async function serveDashboard(
  job: WatchedJob,
  options?: DashboardOptions,
): Promise<Dashboard> {
  Recording.of(job);
  const dashboard = await openDashboard(options);
  dashboard.watch(job);
  return dashboard;
}

/** Takes the port first, so that a busy one is known before a job starts. */
export async function openDashboard({ port = 0 }: DashboardOptions = {}): Promise<Dashboard> {
  if (!Number.isInteger(port) || port < 0 || port > 65535) {
    throw new RangeError(`The dashboard's port must be from 0 to 65535, but is ${show(port)}.`);
  }
  const dashboard = new DashboardServer();
  try {
    await dashboard.listen(port);
  } catch (cause) {
    const busy = (cause as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const problem = busy ? 'it is already in use' : messageOf(cause);
    throw new Error(`The dashboard cannot listen on port ${port}: ${problem}. Pick another port.`, {
      cause,
    });
  }
  return dashboard;
}

class DashboardServer implements Dashboard {
  url = '';
  readonly #server = createServer((request, response) => this.#answer(request, response));
  readonly closed = new Promise<void>((resolve) => this.#server.once('close', resolve));
  readonly #followers = new Set<ServerResponse>();
  #recording: Recording | undefined;
  #updates: NodeJS.Timeout | undefined;

  async listen(port: number): Promise<void> {
    await once(this.#server.listen(port, LOOPBACK), 'listening');
    this.url = `http://${LOOPBACK}:${(this.#server.address() as AddressInfo).port}/`;
  }

  watch(job: WatchedJob): void {
    if (this.#recording) throw new Error('A dashboard shows one job. Open another for the next.');
    this.#recording = Recording.of(job);
    // A page that does not read misses updates, and so holds no memory here.
    const update = (): void => this.#send([...this.#followers].filter((f) => !f.writableNeedDrain));
    this.#updates = setInterval(update, UPDATE_MS).unref();
    void this.#recording.ended.then(() => this.close());
  }

  close(): Promise<void> {
    clearInterval(this.#updates);
    if (!this.#server.listening) return this.closed;
    const followers = [...this.#followers];
    this.#followers.clear();
    this.#send(followers);
    const gone = followers.map((page) => new Promise((resolve) => page.end().on('close', resolve)));
    const overdue = new Promise((resolve) => setTimeout(resolve, FAREWELL_MS).unref());
    void Promise.race([Promise.all(gone), overdue]).then(() => {
      this.#server.close().closeAllConnections();
    });
    return this.closed;
  }

  #send(followers: readonly ServerResponse[]): void {
    if (followers.length === 0) return;
    const event = `data: ${JSON.stringify(this.#recording!.snapshot())}\n\n`;
    for (const follower of followers) follower.write(event);
  }

  #answer({ method, headers, url = '' }: IncomingMessage, response: ServerResponse): void {
    const begin = (status: number, type = 'text/plain'): ServerResponse =>
      response.writeHead(status, { ...HEADERS, 'Content-Type': `${type}; charset=utf-8` });
    const [path] = url.split('?');

    if (!OWN_HOST.test(headers.host ?? '')) {
      begin(403).end(`Open the dashboard as localhost or ${LOOPBACK}.\n`);
    } else if (method !== 'GET' && method !== 'HEAD') {
      response.setHeader('Allow', 'GET, HEAD');
      begin(405).end('The dashboard is read-only.\n');
    } else if (this.#recording === undefined) {
      begin(503).end('The job has not started yet.\n');
    } else if (path === '/') {
      begin(200, 'text/html').end(renderPage(this.#recording, 'live'));
    } else if (path === '/events' && method === 'GET') {
      this.#followers.add(begin(200, 'text/event-stream'));
      response.on('close', () => this.#followers.delete(response));
      this.#send([response]);
    } else {
      begin(404).end('There is no such page.\n');
    }
  }
}
