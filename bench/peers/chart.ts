import { xml } from '#internal/views/xml.js';
import { rounded } from './results.js';

const WIDTH = 720;
const LEFT = 150;
const RIGHT = 60;
const TOP = 40;
const ROW = 20;

/** An SVG with a bar per ratio, and a line at 1, where both sides are equal. */
export function ratioChart(title: string, bars: { label: string; value: number }[]): string {
  const longest = Math.max(1, ...bars.map(({ value }) => value));
  const length = (value: number) => Math.round((value / longest) * (WIDTH - LEFT - RIGHT));
  const bottom = TOP + bars.length * ROW;
  const level = LEFT + length(1);
  const rows = bars.flatMap(({ label, value }, index) => {
    const y = TOP + index * ROW;
    const fill = value >= 1 ? '#2b7bba' : '#d1603d';
    return [
      `<text x="${LEFT - 8}" y="${y + 12}" text-anchor="end">${xml(label)}</text>`,
      `<rect x="${LEFT}" y="${y}" width="${length(value)}" height="${ROW - 5}" fill="${fill}"/>`,
      `<text x="${LEFT + length(value) + 6}" y="${y + 12}">${rounded(value)}x</text>`,
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 28}" font-family="sans-serif" font-size="12">`,
    '<rect width="100%" height="100%" fill="white"/>',
    `<text x="${LEFT}" y="24" font-size="14" font-weight="bold">${xml(title)}</text>`,
    ...rows,
    `<path d="M${level} ${TOP - 4}V${bottom}" stroke="black" stroke-dasharray="3"/>`,
    `<text x="${level}" y="${bottom + 16}" text-anchor="middle">equal</text>`,
    '</svg>\n',
  ].join('\n');
}
