// The fresh process of one feature at one size: runs both sides, compares them, prints a sample.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { verify, type Tally } from '#internal/bench/checked-run.js';
import type { Emit, Sample, Usage } from './feature.js';
import { features } from './features/index.js';
import { job } from './job.js';
import { fileOf } from './readings.js';

const name = process.argv[2];
const records = Number(process.argv[3]);
const feature = features[name];

const usageOf = (used: NodeJS.ResourceUsage, wallMs: number): Usage => ({
  wallMs,
  cpuMs: (used.userCPUTime + used.systemCPUTime) / 1e3,
  peakBytes: used.maxRSS * 1024,
});

async function timed(work: () => unknown): Promise<Usage> {
  const before = usageOf(process.resourceUsage(), performance.now());
  await work();
  const { wallMs, cpuMs, peakBytes } = usageOf(process.resourceUsage(), performance.now());
  return { wallMs: wallMs - before.wallMs, cpuMs: cpuMs - before.cpuMs, peakBytes };
}

function runCommand(folder: string): Usage {
  const file = fileURLToPath(new URL('job.js', import.meta.url));
  const jobWords = [file, `name=${name}`, `records:=${records}`, `folder=${folder}`];
  const preload = ['--import', new URL('report-usage.js', import.meta.url).href];
  const args = [...preload, 'dist/cli.js', ...feature.command!(jobWords, folder)];
  const stdin = feature.reads ? openSync(fileOf(feature.reads, records), 'r') : 'ignore';
  const started = performance.now();
  const { status, stderr, output } = spawnSync(process.execPath, args, {
    stdio: [stdin, openSync(join(folder, 'out'), 'w'), 'pipe', 'pipe'],
  });
  if (status !== 0) throw new Error(`The command failed. ${stderr}`);
  return usageOf(JSON.parse(String(output[3])), performance.now() - started);
}

async function runMillrace(emit: Emit, folder: string, tally: Tally): Promise<Usage> {
  if (feature.command) return runCommand(folder);
  const params = { name, records, folder };
  return timed(async () => {
    if (feature.drive) return feature.drive(job, params, emit);
    Object.assign(tally, (await job.execute(params, feature.options?.(records, folder))).counters);
  });
}

async function side(run: typeof runMillrace): Promise<{ usage: Usage; tally: Tally }> {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-wide-'));
  const tally = { received: 0, checksum: 0 };
  const emit = (digest: number) => {
    tally.received++;
    tally.checksum = (tally.checksum + digest) | 0;
  };
  try {
    const usage = await run(emit, folder, tally);
    feature.readBack?.(folder, emit);
    return { usage, tally };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

// Millrace goes first, so that the peak memory is its own.
const ours = await side(runMillrace);
const plain = await side((emit, folder) => timed(() => feature.loop(records, emit, folder)));
verify(ours.tally, plain.tally);
const { wallMs, cpuMs } = plain.usage;
const sample: Sample = { records, millrace: ours.usage, loop: { wallMs, cpuMs } };
console.log(JSON.stringify(sample));
