import type { Area } from '../diagnoser.ts';

export const runtime: Area = { name: 'Runtime', causes: [] };
