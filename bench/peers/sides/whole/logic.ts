// What a job and its script both do to a record, so that they differ only in how they run it.
import { createHash } from 'node:crypto';

export interface Order {
  id: string;
  customer: number;
  at: string;
  items: { quantity: number; cents: number }[];
}

export interface Customer {
  id: number;
  region: string;
}

export const summarise = ({ id, customer, at, items }: Order) => ({
  id,
  customer,
  month: at.slice(0, 7),
  cents: items.reduce((total, { quantity, cents }) => total + quantity * cents, 0),
});

export interface Request {
  user: string;
  url: string;
  status: number;
  at: string;
}

export function enrich({ user, url, status, at }: Request) {
  const { pathname, searchParams } = new URL(url);
  const visitor = createHash('sha256').update(user).digest('hex').slice(0, 16);
  const source = searchParams.get('utm_source')!;
  return { visitor, path: pathname, source, status, time: Date.parse(at) };
}

export const failureLine = ({ time, path }: ReturnType<typeof enrich>): string => `${time} ${path}`;

export type Row = Record<'user' | 'amount' | 'ts', string>;
export const PERIOD_MS = 1_000_000;

export interface Total {
  key: string;
  value: number;
}

export const greatestFirst = (a: Total, b: Total): number =>
  b.value - a.value || (a.key < b.key ? -1 : 1);

/** Each pair of neighbouring words, by their first two letters. */
export function pairsOf(line: string): string[] {
  const stems = (line.toLowerCase().match(/[a-z]+/g) ?? []).map((word) => word.slice(0, 2));
  return stems.slice(1).map((stem, i) => `${stems[i]} ${stem}`);
}

export const firstOf = (pair: string): string => pair.slice(0, pair.indexOf(' '));
