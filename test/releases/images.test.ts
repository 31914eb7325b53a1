import { expect, it } from 'vitest';
import { kubeadmImages } from '../../src/releases/images.ts';
import { NEWEST_MINOR, OLDEST_MINOR } from '../../src/releases/known.ts';

it('follows the patch release', () => {
  expect(kubeadmImages(34, 1)).toEqual({ pause: '3.10.1', etcd: '3.6.4-0', coredns: 'v1.12.1', exact: true });
  expect(kubeadmImages(34, 2)?.etcd).toBe('3.6.5-0');
});

it.each([undefined, 99])('gives the newest known tags, as inexact, for patch %s', (patch) => {
  expect(kubeadmImages(34, patch)).toMatchObject({ etcd: '3.6.5-0', exact: false });
});

it('covers every known release and no other', () => {
  for (let minor = OLDEST_MINOR; minor <= NEWEST_MINOR; minor++) {
    expect(kubeadmImages(minor, 0)?.exact).toBe(true);
  }
  expect(kubeadmImages(NEWEST_MINOR + 1)).toBeUndefined();
});
