import type { Area } from '../diagnoser.ts';

export const host: Area = { name: 'Host', causes: [] };
