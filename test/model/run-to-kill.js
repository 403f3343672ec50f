// One run in a process of its own, which SIGKILL may end. Otherwise it prints how the run ended.
import { runOnce } from './run.js';

const outcome = await runOnce(...JSON.parse(process.argv[2])).catch((error) => ({
  failure: error.message,
}));
console.log(JSON.stringify(outcome));
