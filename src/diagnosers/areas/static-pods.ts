import type { Area } from '../diagnoser.ts';
import { staticPodApiReference } from '../static-pod-api-reference.ts';

export const staticPods: Area = { name: 'Static pods', causes: [staticPodApiReference] };
