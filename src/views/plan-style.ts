/** Each colour in light and in dark. A page sets `--plan-NAME` to use its own. */
const COLOURS = {
  background: ['#f6f8fa', '#0d1117'],
  card: ['#ffffff', '#171d26'],
  header: ['#eef2f6', '#212936'],
  border: ['#cfd7e0', '#364150'],
  text: ['#1b2430', '#e6edf3'],
  muted: ['#5a6675', '#9aa7b6'],
  source: ['#16864a', '#4ac77e'],
  sink: ['#c2410c', '#fb923c'],
  spread: ['#1d66d6', '#62a8ff'],
  keyed: ['#7c3aed', '#b794ff'],
  local: ['#0b7d78', '#3ccfc0'],
  broadcast: ['#a16207', '#e8b93c'],
  gather: ['#c0266d', '#f78ab8'],
};

const STRATEGY_COLOURS = {
  spread: ['REBALANCE', 'SHUFFLE', 'BALANCE'],
  keyed: ['HASH', 'CUSTOM'],
  local: ['RESCALE'],
  broadcast: ['BROADCAST'],
  gather: ['GLOBAL', 'IN_ORDER'],
};

const palette = (scheme: number): string =>
  Object.entries(COLOURS)
    .map(([name, values]) => `--_${name}:var(--plan-${name},${values[scheme]})`)
    .join(';');

const tints = Object.entries(STRATEGY_COLOURS).map(([colour, strategies]) => {
  const selectors = strategies.map((name) => `.millrace-plan [data-strategy=${name}]`);
  return `${selectors.join(',')}{--_tint:var(--_${colour})}`;
});

/** The style of an SVG inside a page applies to the whole page, so every rule names the picture. */
export const PLAN_STYLE = `
.millrace-plan{${palette(0)};--_tint:var(--_muted);font:13px system-ui,-apple-system,"Segoe UI",Helvetica,Arial,sans-serif}
@media (prefers-color-scheme:dark){.millrace-plan{${palette(1)}}}
${tints.join('\n')}
.millrace-plan text{fill:var(--_text)}
.millrace-plan .plan-background{fill:var(--_background)}
.millrace-plan .plan-card{fill:var(--_card)}
.millrace-plan .plan-header{fill:var(--_header)}
.millrace-plan .plan-outline{fill:none;stroke:var(--_border)}
.millrace-plan .plan-stack{fill:var(--_card);stroke:var(--_border)}
.millrace-plan .plan-note,.millrace-plan .plan-live{font-size:11px;fill:var(--_muted);font-variant-numeric:tabular-nums}
.millrace-plan .plan-title{font-size:11px;font-weight:600}
.millrace-plan .plan-rail{fill:none;stroke:var(--_border);stroke-width:2}
.millrace-plan .plan-operator{fill:var(--_card);stroke:var(--_muted);stroke-width:1.5}
.millrace-plan .plan-source{fill:var(--_source)}
.millrace-plan .plan-sink{fill:var(--_sink)}
.millrace-plan .plan-line{fill:none;stroke:var(--_tint);stroke-width:1.5}
.millrace-plan .plan-side{stroke-dasharray:5 4}
.millrace-plan .plan-label{fill:var(--_background);stroke:var(--_tint);stroke-opacity:.5}
.millrace-plan .plan-strategy{font-size:10.5px;font-weight:700;letter-spacing:.05em;fill:var(--_tint)}
.millrace-plan .plan-wires{fill:none;stroke:var(--_tint);stroke-opacity:.55}
.millrace-plan .plan-solid{fill:var(--_tint)}
.millrace-plan .plan-subtasks{stroke:var(--_tint);stroke-width:6;stroke-linecap:round}
`;
