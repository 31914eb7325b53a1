import type { Area } from '../diagnoser.ts';
import { cgroupV1Refused } from '../cgroup-v1-refused.ts';
import { cgroupDriverMismatch } from '../cgroup-driver-mismatch.ts';

export const cgroups: Area = { name: 'cgroups', causes: [cgroupV1Refused, cgroupDriverMismatch] };
