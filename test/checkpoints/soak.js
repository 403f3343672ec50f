// npm run soak:kills [-- KILLS [SEED]]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { killRepeatedly } from './kills.js';

const [kills = 100, seed = Date.now() % 1e6] = process.argv.slice(2).map(Number);
const folder = mkdtempSync(join(tmpdir(), 'millrace-soak-'));
console.log(`Seed ${seed}. After a failure, the files stay in ${folder}.`);
console.table(await killRepeatedly({ folder, kills, seed, log: console.log }));
rmSync(folder, { recursive: true });
