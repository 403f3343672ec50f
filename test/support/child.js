import { spawn } from 'node:child_process';
import { once } from 'node:events';

/**
 * Starts a program. `ended` gives `{ code, stdout, stderr }`, and rejects if the program had to be
 * killed at the deadline. `printed(text)` resolves once stdout holds the text.
 */
export function startProgram(command, args, { input = '', timeoutMs = 30_000, ...options } = {}) {
  const child = spawn(command, args, { timeout: timeoutMs, killSignal: 'SIGKILL', ...options });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  }
  // With `input: null` the caller writes to stdin and closes it.
  if (input !== null) child.stdin.end(input || undefined);

  const ended = once(child, 'close').then(([code, signal]) => {
    if (signal === 'SIGKILL') {
      throw new Error(`${args.join(' ')} did not end by itself.\n${output.stderr}`);
    }
    return { code, ...output };
  });
  const printed = async (text) => {
    while (!output.stdout.includes(text)) {
      const gone = await Promise.race([once(child.stdout, 'data').then(() => false), ended]);
      if (gone) throw new Error(`The program ended without printing ${text}.\n${output.stderr}`);
    }
  };
  return { child, ended, printed };
}

export const startNode = (args, options) => startProgram(process.execPath, args, options);

export const runNode = (args, options) => startNode(args, options).ended;

/** Runs a program that must succeed, and gives its stdout. */
export async function outputOf(command, args, options) {
  const { code, stdout, stderr } = await startProgram(command, args, options).ended;
  if (code !== 0) throw new Error(`${args.join(' ')} exited with ${code}.\n${stderr}`);
  return stdout;
}

export const nodeOutput = (args, options) => outputOf(process.execPath, args, options);

export const linesOf = (text) => text.split('\n').slice(0, -1);
