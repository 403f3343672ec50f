import { checkInteger, checkOptions } from '../../core/checks.js';
import { PlanError, show } from '../../core/errors.js';

/** How records are grouped in time. */
export type Window = TimeWindow | UntilEnd;
export type TimeWindow = AlignedWindow | SessionWindow;

/** The same for every key: window number `i` starts at `offsetMs + i * slideMs`. */
export interface AlignedWindow {
  readonly kind: 'aligned';
  readonly sizeMs: number;
  readonly slideMs: number;
  readonly offsetMs: number;
}

export interface SessionWindow {
  readonly kind: 'session';
  readonly gapMs: number;
}

export interface UntilEnd {
  readonly kind: 'untilEnd';
}

export interface OffsetOption {
  /** Shifts the windows, which otherwise line up with time 0. @default 0 */
  offsetMs?: number;
}

/**
 * Windows that follow each other with no gap or overlap.
 * @example clicks.keyBy((click) => click.page).window(tumbling(60_000)).count()
 */
export function tumbling(sizeMs: number, options: OffsetOption = {}): AlignedWindow {
  return aligned('tumbling', sizeMs, sizeMs, options);
}

/** Windows of `sizeMs`, one starting every `slideMs`. */
export function sliding(
  sizeMs: number,
  slideMs: number,
  options: OffsetOption = {},
): AlignedWindow {
  return aligned('sliding', sizeMs, slideMs, options);
}

/** A key's window ends once `gapMs` passes with no record. */
export function session(gapMs: number): SessionWindow {
  return { kind: 'session', gapMs: checkInteger("session's gap", gapMs, 1) };
}

/**
 * One window for each key, closed by the end of the input.
 * @example words.keyBy((word) => word).window(untilEnd()).count()
 */
export function untilEnd(): UntilEnd {
  return { kind: 'untilEnd' };
}

function aligned(who: string, size: number, slide: number, options: OffsetOption): AlignedWindow {
  const sizeMs = checkInteger(`${who}'s size`, size, 1);
  const slideMs = checkInteger(`${who}'s slide`, slide, 1);
  checkOptions(who, options, ['offsetMs']);
  const offsetMs = checkInteger(`${who}'s offsetMs`, options.offsetMs ?? 0) % slideMs;
  if (sizeMs / slideMs > MOST_WINDOWS) {
    throw new PlanError(
      `sliding(${sizeMs}, ${slideMs}) would put each record in more than ${MOST_WINDOWS} windows. Use a longer slide.`,
    );
  }
  return { kind: 'aligned', sizeMs, slideMs, offsetMs };
}

const MOST_WINDOWS = 1_000_000;

export function checkWindow(who: string, window: Window): Window {
  if (['aligned', 'session', 'untilEnd'].includes(window?.kind)) return window;
  throw new PlanError(
    `${who} takes a window such as tumbling(1000), session(1000) or untilEnd(), but got ${show(window)}.`,
  );
}
