// npm run soak:model [-- GRAPHS [FIRST_SEED]]
import { checkSeed } from './check.js';

const [graphs = 2000, first = Date.now() % 1e6] = process.argv.slice(2).map(Number);
const failed = [];
let resumes = 0;
for (let seed = first; seed < first + graphs; seed++) {
  try {
    resumes += await checkSeed(seed);
  } catch (error) {
    failed.push(seed);
    console.error(`${error.message}\n`);
  }
  const done = seed - first + 1;
  if (done % 100 > 0 && done < graphs) continue;
  console.log(`${done} graphs from seed ${first}, ${resumes} resumes, ${failed.length} failed`);
}
if (failed.length > 0) console.error(`Failed seeds: ${failed.join(', ')}`);
process.exitCode = failed.length > 0 ? 1 : 0;
