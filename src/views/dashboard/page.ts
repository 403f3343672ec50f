import { createHash } from 'node:crypto';
import { PLAN_STYLE } from '../plan-style.js';
import { planSvg } from '../plan-svg.js';
import { script, style } from './assets.js';
import type { Recording } from './recording.js';

/**
 * The whole page in one piece of text. The script draws the figures from JSON, as text nodes;
 * a live page then follows the server's events.
 */
export function renderPage(recording: Recording, mode: 'live' | 'report'): string {
  const graph = planSvg(recording.job.topology, { live: true, direction: 'right' });
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)} ${hashOf(PLAN_STYLE)}`,
    `connect-src ${mode === 'live' ? "'self'" : "'none'"}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ];
  // With no "<" in it, the data cannot end its element.
  const data = JSON.stringify(recording.snapshot()).replaceAll('<', '\\u003c');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Millrace</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript to draw the job's figures.</noscript>
<div id="graph">${graph}</div>
<script type="application/json" id="snapshot">${data}</script>
<script>${script}</script>
</body>
</html>
`;
}

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
