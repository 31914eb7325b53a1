import type { Area } from '../diagnoser.ts';

export const kubelet: Area = { name: 'Kubelet', causes: [] };
