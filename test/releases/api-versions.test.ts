import { expect, it } from 'vitest';
import { apiRemoval } from '../../src/releases/api-versions.ts';

it.each([
  ['extensions/v1beta1', 'Deployment', 16, 'apps/v1'],
  ['extensions/v1beta1', 'Ingress', 22, 'networking.k8s.io/v1'],
  ['networking.k8s.io/v1beta1', 'Ingress', 22, 'networking.k8s.io/v1'],
  ['storage.k8s.io/v1beta1', 'StorageClass', 22, 'storage.k8s.io/v1'],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', 27, 'storage.k8s.io/v1'],
  ['policy/v1beta1', 'PodSecurityPolicy', 25, undefined],
  ['flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema', 32, 'flowcontrol.apiserver.k8s.io/v1'],
])('%s %s is gone in 1.%i', (apiVersion, kind, removedIn, replacement) => {
  const removal = apiRemoval(apiVersion, kind);
  expect([removal?.removedIn, removal?.replacement]).toEqual([removedIn, replacement]);
});

it.each([
  ['networking.k8s.io/v1', 'Ingress'],
  ['admissionregistration.k8s.io/v1beta1', 'MutatingAdmissionPolicy'],
  ['coordination.k8s.io/v1beta1', 'LeaseCandidate'],
  ['example.com/v1beta1', 'Ingress'],
  ['batch/v1beta1', 'Job'],
  ['', ''],
])('has no removal for "%s" "%s"', (apiVersion, kind) => {
  expect(apiRemoval(apiVersion, kind)).toBeUndefined();
});
