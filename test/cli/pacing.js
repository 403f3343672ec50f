import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fixture, scratchFolder } from '../support/paths.js';

/**
 * Node's flags and environment for a command whose signals are paced. Whatever follows interrupt
 * number `echoed` until `echoSent()` is its echo, however long that takes.
 */
export function pacing(t, echoed = 0) {
  const sent = join(scratchFolder(t), 'sent');
  return {
    preload: ['--import', fixture('programs/pacing-signals.js')],
    env: { ...process.env, ECHOED: String(echoed), ECHO_SENT: sent },
    echoSent: () => writeFileSync(sent, ''),
  };
}
