/** `kind export logs`: a folder for each node, with its /var/log unpacked into it. */
import { below, type Layout } from '../input/layout.ts';
import type { Snapshot } from '../snapshot.ts';
import { kubeletVersion } from './convert.ts';
import { path, POD_LOG } from './host.ts';

export const KIND: Layout = {
  marker: below(/kubernetes-version\.txt$/),
  rows: [
    [path('(?:journal|kubelet|containerd)\\.log'), { log: '$&' }],
    [path(`pods/${POD_LOG}`), { log: '/var/log/$&' }],
    [path('kubernetes-version\\.txt'), { spread: version }],
  ],
};

/** It is a copy of /kind/version, the file that marks a node as kind's. */
function version(text: string, { files, commands }: Snapshot): void {
  files.set('/kind/version', { type: 'file', bytes: Buffer.from(text) });
  commands.set('kubelet-version', { bytes: Buffer.from(kubeletVersion(text)) });
}
