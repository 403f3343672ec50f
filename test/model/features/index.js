import { joins } from './joins.js';
import { keyed } from './keyed.js';
import { mistakes } from './mistakes.js';
import { perRecord } from './per-record.js';
import { sources } from './sources.js';
import { wholeStream } from './whole-stream.js';
import { windows } from './windows.js';

export const SOURCES = sources;
export const STEPS = { ...perRecord, ...wholeStream, ...keyed, ...windows, ...joins, ...mistakes };
export const FEATURES = { ...SOURCES, ...STEPS };
