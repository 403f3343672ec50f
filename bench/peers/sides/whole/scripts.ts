// node scripts.js NAME OUT INPUT...: the same jobs in one thread, with no await or write per record.
import { once } from 'node:events';
import { createReadStream, openSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import * as logic from './logic.js';

const eachLine = (file: string, visit: (line: string) => void): Promise<unknown> =>
  once(createInterface(createReadStream(file)).on('line', visit), 'close');

class LineWriter {
  readonly #file: number;
  #text = '';

  constructor(path: string) {
    this.#file = openSync(path, 'w');
  }

  add(line: string): void {
    if ((this.#text += `${line}\n`).length > 65_536) this.flush();
  }

  flush(): void {
    writeFileSync(this.#file, this.#text);
    this.#text = '';
  }
}

class Totals extends Map<string, logic.Total> {
  add(key: string, value: number): void {
    const total = this.get(key);
    if (total) total.value += value;
    else this.set(key, { key, value });
  }
}

function save(path: string, records: Iterable<unknown>): void {
  writeFileSync(path, Array.from(records, (record) => `${JSON.stringify(record)}\n`).join(''));
}

const scripts: Record<string, (out: string, ...inputs: string[]) => Promise<void>> = {
  async orders(out, orders, customers) {
    const [regions, seen, totals] = [new Map<number, string>(), new Set<string>(), new Totals()];
    await eachLine(customers, (line) => {
      const { id, region } = JSON.parse(line);
      regions.set(id, region);
    });
    await eachLine(orders, (line) => {
      const { id, customer, month, cents } = logic.summarise(JSON.parse(line));
      if (seen.size < seen.add(id).size) totals.add(`${regions.get(customer)} ${month}`, cents);
    });
    save(`${out}/totals.jsonl`, totals.values());
  },

  async 'fan-out'(out, requests) {
    const hits = new LineWriter(`${out}/hits.jsonl`);
    const failures = new LineWriter(`${out}/failures.txt`);
    const sources = new Totals();
    await eachLine(requests, (line) => {
      const hit = logic.enrich(JSON.parse(line));
      hits.add(JSON.stringify(hit));
      if (hit.status >= 500) failures.add(logic.failureLine(hit));
      sources.add(hit.source, 1);
    });
    hits.flush();
    failures.flush();
    save(`${out}/sources.jsonl`, sources.values());
  },

  async leaders(out, events) {
    const { default: Papa } = await import('papaparse');
    const periods = new Map<number, Totals>();
    function add({ user, amount, ts }: logic.Row): void {
      const start = Number(ts) - (Number(ts) % logic.PERIOD_MS);
      let totals = periods.get(start);
      if (!totals) periods.set(start, (totals = new Totals()));
      totals.add(user, Number(amount));
    }
    await new Promise((complete, error) => {
      const chunk = ({ data }: { data: logic.Row[] }) => data.forEach(add);
      Papa.parse(createReadStream(events, 'utf8'), { header: true, chunk, complete, error });
    });
    const leaders = [...periods].flatMap(([start, totals]) =>
      [...totals.values()]
        .sort(logic.greatestFirst)
        .slice(0, 10)
        .map((total) => ({ ...total, start, end: start + logic.PERIOD_MS })),
    );
    save(`${out}/leaders.jsonl`, leaders);
  },

  async phrases(out, text) {
    const [counts, best] = [new Totals(), new Map<string, logic.Total>()];
    await eachLine(text, (line) => {
      for (const pair of logic.pairsOf(line)) counts.add(pair, 1);
    });
    for (const total of counts.values()) {
      const first = logic.firstOf(total.key);
      const other = best.get(first);
      if (!other || logic.greatestFirst(total, other) < 0) best.set(first, total);
    }
    save(`${out}/phrases.jsonl`, best.values());
  },
};

const [name, out, ...inputs] = process.argv.slice(2);
await scripts[name](out, ...inputs);
