import type { Area } from '../diagnoser.ts';
import { cgroupControllerMissing } from '../cgroup-controller-missing.ts';
import { cgroupDriverMismatch } from '../cgroup-driver-mismatch.ts';
import { cgroupRootMissing } from '../cgroup-root-missing.ts';
import { cgroupV1Refused } from '../cgroup-v1-refused.ts';
import { cgroupV2Unsupported } from '../cgroup-v2-unsupported.ts';

export const cgroups: Area = {
  name: 'cgroups',
  causes: [cgroupV1Refused, cgroupDriverMismatch, cgroupControllerMissing, cgroupV2Unsupported, cgroupRootMissing],
};
