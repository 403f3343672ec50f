// Text whose word frequencies follow Zipf's law, as natural language does.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { cachePath } from './cache.js';

const VOCABULARY = 50_000;
const WORDS_PER_LINE = 12;
/** Rarer words are longer, up to nine letters. */
const suffixLength = (rank: number): number => Math.floor(Math.log(rank + 1) / 2);

function spell(rank: number): string {
  const letter = (n: number) => String.fromCharCode(97 + (n % 25));
  let stem = '';
  for (let rest = rank + 1; rest > 0; rest = Math.floor(rest / 25)) stem += letter(rest);
  // No stem has a z, so no two ranks share a spelling.
  return stem + `z${stem}${stem}`.slice(0, suffixLength(rank));
}

function generate(bytes: number): { text: Buffer; counts: [string, number][] } {
  const words = Array.from({ length: VOCABULARY }, (_, rank) => spell(rank));
  const counts = new Uint32Array(VOCABULARY);
  const text = Buffer.alloc(bytes, '\n');
  let random = 1;
  for (let at = 0, n = 0; ; n++) {
    random = (random * 48_271) % 0x7fffffff;
    // A uniform logarithm gives rank r a share close to 1 / r.
    const rank = Math.floor((VOCABULARY + 1) ** (random / 0x7fffffff)) - 1;
    const word = words[rank];
    if (at + word.length + 2 > bytes) break;
    const place = n % WORDS_PER_LINE;
    for (let i = 0; i < word.length; i++) text[at + i] = word.charCodeAt(i);
    if (place === 0) text[at] -= 32; // A capital.
    at += word.length;
    if (place === WORDS_PER_LINE - 1) at += text.write('.\n', at);
    else text[at++] = 32;
    counts[rank]++;
  }
  const all = words.map((word, rank): [string, number] => [word, counts[rank]]);
  return { text, counts: all.filter(([, count]) => count > 0) };
}

/** A file of this size, cached in the temp folder, and the counts noted while it was written. */
export function zipfText(bytes: number): { file: string; counts: [string, number][] } {
  const file = cachePath(`zipf-${bytes}.txt`);
  const countsFile = `${file}.json`;
  if (!existsSync(file) || !existsSync(countsFile)) {
    const { text, counts } = generate(bytes);
    writeFileSync(countsFile, JSON.stringify(counts));
    writeFileSync(`${file}.part`, text);
    renameSync(`${file}.part`, file);
  }
  return { file, counts: JSON.parse(readFileSync(countsFile, 'utf8')) };
}
