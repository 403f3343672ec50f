import { checkText } from './checks.js';
import { PlanError, show } from './errors.js';

/** Names a side output whose records are of type `T`. Tags with one name are the same tag. */
export interface OutputTag<T = unknown> {
  readonly tagName: string;
  /** Never set; it carries the type. */
  readonly record?: T;
}

/**
 * Makes a tag, for `ctx.emitTo` and `sideOutput`.
 * @example const rejects = outputTag<string>('rejects');
 */
export function outputTag<T = unknown>(name: string): OutputTag<T> {
  return { tagName: checkText("An output tag's name", name) };
}

export function isOutputTag(value: unknown): value is OutputTag {
  return typeof (value as OutputTag | null | undefined)?.tagName === 'string';
}

export function checkTag(who: string, tag: unknown): OutputTag {
  if (isOutputTag(tag)) return tag;
  throw new PlanError(`${who} takes a tag made by outputTag(name), but got ${show(tag)}.`);
}
