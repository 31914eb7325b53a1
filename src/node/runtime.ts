import { marks } from '../logs/marks.ts';
import { asString } from '../syntax/values.ts';
import { kubeletSetting, type SettingName } from './kubelet-settings.ts';
import { fact, type Node } from './node.ts';
import { versionIn } from './version.ts';

export const RUNTIME_ENDPOINT: SettingName = { key: ['containerRuntimeEndpoint'], flag: 'container-runtime-endpoint' };

export type RuntimeKind = 'containerd' | 'cri-o' | 'docker';

export interface Runtime {
  kind: RuntimeKind;
  /** The unit to restart after a change to its settings. */
  unit: string;
  /** Of the program that serves CRI: for Docker, that is cri-dockerd. */
  version?: string;
  /** The path of the socket that the kubelet dials, where its settings name one. */
  socket?: string;
}

export const RUNTIMES = {
  containerd: { unit: 'containerd', program: 'containerd', socket: '/run/containerd/containerd.sock' },
  'cri-o': { unit: 'crio', program: 'crio', socket: '/var/run/crio/crio.sock' },
  docker: { unit: 'docker', program: 'cri-dockerd', socket: '/run/cri-dockerd.sock' },
} as const;

/** The runtime that the kubelet uses; containerd unless the evidence says otherwise. */
export const runtime = fact((node): Runtime => {
  const socket = asString(kubeletSetting(node, RUNTIME_ENDPOINT)?.value)?.replace(/^unix:\/\//, '');
  const connected = node.history.last(marks.runtimeConnected)?.values;
  const kind = kindIn(socket) ?? kindIn(connected?.runtime) ?? kindByFiles(node);
  const { unit, program } = RUNTIMES[kind];
  const started = kind === 'containerd' ? node.history.last(marks.containerdVersion)?.values.version : undefined;
  const logged = started ?? (kind !== 'docker' && connected?.runtime === kind ? connected.version : undefined);
  return { kind, unit, socket, version: versionIn(node.files.output(`${program}-version`)?.text ?? logged) };
});

export function kindIn(text: string | undefined): RuntimeKind | undefined {
  if (text?.includes('containerd')) return 'containerd';
  if (/cri-?o/.test(text ?? '')) return 'cri-o';
  return text?.includes('docker') ? 'docker' : undefined;
}

function kindByFiles({ files }: Node): RuntimeKind {
  return files.exists('/etc/crio') && !files.exists('/etc/containerd') ? 'cri-o' : 'containerd';
}
