import type { Features } from '../feature.js';
import { command } from './commands.js';
import { join } from './joins.js';
import { keyed } from './keyed.js';
import { operator, strategy } from './operators.js';
import { sink } from './sinks.js';
import { source } from './sources.js';
import { window } from './windows.js';

const groups = { source, operator, strategy, keyed, window, join, sink, command };

export const features: Features = Object.fromEntries(
  Object.entries(groups).flatMap(([group, members]) =>
    Object.entries(members).map(([name, feature]) => [`${group}/${name}`, feature]),
  ),
);
