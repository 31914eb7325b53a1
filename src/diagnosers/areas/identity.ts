import type { Area } from '../diagnoser.ts';

export const identity: Area = { name: 'Identity', causes: [] };
