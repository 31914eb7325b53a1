import { expect, it } from 'vitest';
import { addonProblem, addonRange } from '../../src/releases/addons.ts';

it.each([
  ['ingress-nginx', 'v1.9.5', { oldest: 25, newest: 28 }],
  ['ingress-nginx', 'v1.9.6', { oldest: 25, newest: 29 }],
  ['ingress-nginx', 'v1.15.1', { oldest: 31, newest: 35 }],
  ['cert-manager', 'v1.18.2', { oldest: 29, newest: 33 }],
  ['cert-manager', 'v1.22.0', undefined],
  ['cert-manager', 'latest', undefined],
] as const)('range of %s %s', (addon, version, range) => {
  expect(addonRange(addon, version)).toEqual(range);
});

it.each([
  ['ingress-nginx', 'v0.49.3', 21, undefined],
  ['ingress-nginx', '0.30.0', 22, { kind: 'broken', upgradeTo: '1.0.0' }],
  ['ingress-nginx', 'v1.11.3', 33, { kind: 'unsupported', upgradeTo: '1.13.0' }],
  ['ingress-nginx', 'v1.15.1', 37, { kind: 'unsupported' }],
  ['cert-manager', 'v1.4.0', 22, { kind: 'broken', upgradeTo: '1.5.0' }],
  ['cert-manager', 'v1.13.3', 30, { kind: 'unsupported', upgradeTo: '1.14.0' }],
  ['cert-manager', 'v1.22.0', 37, undefined],
] as const)('%s %s on 1.%i', (addon, version, minor, problem) => {
  expect(addonProblem(addon, version, minor)).toEqual(problem);
});
