import type { Area } from '../diagnoser.ts';

export const controlPlane: Area = { name: 'Control plane', causes: [] };
