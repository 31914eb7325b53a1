import type { Area } from '../diagnoser.ts';

export const network: Area = { name: 'Network', causes: [] };
