export type { Topology } from '../graph/topology.js';
export { planJson } from './plan-json.js';
export { planMermaid } from './plan-mermaid.js';
export { planSvg, type PlanSvgOptions } from './plan-svg.js';
export { planText } from './plan-text.js';
