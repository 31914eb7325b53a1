import type { Area } from '../diagnoser.ts';

export const upgrades: Area = { name: 'Upgrades', causes: [] };
