export type { Topology } from '../graph/topology.js';
