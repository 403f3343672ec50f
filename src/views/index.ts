export type { Topology } from '../graph/topology.js';
export { planJson } from './plan-json.js';
export { planMermaid } from './plan-mermaid.js';
export { planSvg, type PlanSvgOptions } from './plan-svg.js';
export { planText } from './plan-text.js';
export { checkReportPath, writeReport } from './dashboard/report.js';
export {
  type Dashboard,
  type DashboardOptions,
  openDashboard,
  serveDashboard,
} from './dashboard/server.js';
