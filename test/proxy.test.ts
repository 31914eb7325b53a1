import { expect, test } from 'vitest';
import { proxyFor } from '../src/node/proxy.ts';
import { diagnose, layOut } from './support/cases.ts';

test.for([
  ['192.0.2.0/24', '192.0.2.10', false],
  ['192.0.2.10:6443', '192.0.2.10', false],
  ['192.0.2.*', '192.0.2.10', true],
  ['a, Example.org', 'api.example.org', false],
  ['.example.org', 'example.org', true],
  ['ample.org', 'example.org', true],
  ['*', 'example.org', false],
  ['other', '127.0.0.1', false],
])('NO_PROXY=%s for %s: proxied is %s', async ([list, host, proxied]) => {
  const unit = `[Service]\nEnvironment=https_proxy=http://proxy.example "NO_PROXY=${list}"\n`;
  const { node } = await diagnose(
    layOut({ base: 'healthy', files: { '/etc/systemd/system/kubelet.service.d/proxy.conf': unit } }),
  );
  expect(!!proxyFor(node, String(host), 6443)).toBe(proxied);
});
