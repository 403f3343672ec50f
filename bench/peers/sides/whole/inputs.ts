// The input files of the whole jobs, made from a fixed seed and cached in the temp folder.
import { eventFile, linesFile } from '../event-files.js';
import { zipfText } from '../zipf-text.js';

const CUSTOMERS = 50_000;
const START = Date.UTC(2024, 0, 1);

/** From 0 to 1, and the same for the same number. */
function chance(n: number): number {
  const x = Math.imul(n ^ (n >>> 15), 0x2c1b3c6d);
  return (Math.imul(x ^ (x >>> 12), 0x297a2d39) >>> 0) / 2 ** 32;
}

const skewed = (size: number, n: number): number => Math.floor(size ** chance(n));

/** One line in ten repeats an earlier order. */
function orderLine(line: number): string {
  const n = line % 10 === 9 ? Math.floor(line * chance(line)) : line;
  const items = Array.from({ length: 1 + (n % 3) }, (_, i) => ({
    sku: `sku-${skewed(5000, n * 3 + i)}`,
    quantity: 1 + ((n + i) % 4),
    cents: 99 + skewed(20_000, n + i),
  }));
  const at = new Date(START + n * 1000).toISOString();
  return JSON.stringify({ id: `order-${n}`, customer: skewed(CUSTOMERS, n), at, items });
}

function requestLine(n: number): string {
  const query = `utm_source=site${skewed(40, n + 1)}&page=${n % 7}`;
  return JSON.stringify({
    user: `user${skewed(CUSTOMERS, n)}@example.com`,
    url: `https://shop.example.com/products/${skewed(3000, n + 2)}?${query}`,
    status: chance(n + 3) < 0.03 ? 500 : 200,
    at: new Date(START + n * 200).toISOString(),
  });
}

export const inputsOf = {
  orders: (size: number) => [
    linesFile(`orders-${size}.jsonl`, size, orderLine),
    linesFile('customers.jsonl', CUSTOMERS, (id) => `{"id":${id},"region":"region-${id % 40}"}`),
  ],
  'fan-out': (size: number) => [linesFile(`requests-${size}.jsonl`, size, requestLine)],
  leaders: (size: number) => [eventFile('csv', size)],
  phrases: (size: number) => [zipfText(size).file],
};
