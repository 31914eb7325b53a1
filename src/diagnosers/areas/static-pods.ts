import type { Area } from '../diagnoser.ts';
import { staticPodApiReference } from '../static-pod-api-reference.ts';
import { staticPodDuplicate } from '../static-pod-duplicate.ts';
import { staticPodManifestInvalid } from '../static-pod-manifest-invalid.ts';

export const staticPods: Area = {
  name: 'Static pods',
  causes: [staticPodApiReference, staticPodManifestInvalid, staticPodDuplicate],
};
