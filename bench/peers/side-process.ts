// The fresh process of one Node side: prints a JSON line per run, as Harness.java does.
import { allCases } from './cases/index.js';

const [id, sideName, runs, input] = process.argv.slice(2);
const side = allCases.find((entry) => entry.id === id)?.definition.sides[sideName];
if (typeof side !== 'function') throw new Error(`${id} has no Node side named ${sideName}.`);

for (let run = 0; run < Number(runs); run++) {
  const ms = await side(JSON.parse(input));
  console.log(JSON.stringify({ ms, peakBytes: process.resourceUsage().maxRSS * 1024 }));
}
