/** Lines that are no fault: they cut the log into boots and runs, show progress, or state a fact. */
import type { Signal } from './signal.ts';

const KUBELET = ['kubelet'] as const;
const RUNTIME = ['runtime'] as const;
const UNIT_STARTED = ['Started kubelet', 'Started Kubernetes Kubelet', 'Started Kubelet'];
const UNIT_EXITED = ['ain process exited', 'Failed with result'];

export const marks = {
  boot: {
    anchors: ['Linux version ', '-- Boot ', '-- Reboot --'],
    pattern: /Linux version (?<kernel>\d\S*)|^-- (?:Boot|Reboot) /,
  },
  commandLine: { anchors: ['Command line: '], pattern: /Command line: (?<arguments>.*)/, from: ['kernel'] },

  /** systemd began a kubelet run. */
  kubeletLaunched: {
    anchors: [
      ...UNIT_STARTED,
      'Starting k3s',
      'Starting Lightweight',
      'Starting rke2',
      'Starting Rancher',
      'Started k0s',
      'daemon-kubelite',
    ],
    pattern: /^Start(?:ed|ing) /,
    from: KUBELET,
  },
  kubeletExited: {
    anchors: UNIT_EXITED,
    pattern: /\.service: (?:[Mm]ain process exited|Failed with result)/,
    from: KUBELET,
  },
  /** Also logged between the runs of a crash loop. */
  kubeletStopped: {
    anchors: [
      'Stopped kubelet',
      'Stopped Kubernetes Kubelet',
      'Stopped k3s',
      'Stopped Lightweight',
      'Stopped rke2',
      'Stopped Rancher',
      'Stopped k0s',
    ],
    from: KUBELET,
  },
  /** Logged once flags, config and serving certificates have been accepted. */
  kubeletVersion: {
    anchors: ['Kubelet version', '] Version: v1.'],
    pattern: /(?:kubeletVersion"?[=:]"|Version: )v(?<version>\d+\.\d+\.\d+)/,
    from: KUBELET,
  },
  /** Not yet success: the container manager can still fail. */
  kubeletConstructed: { anchors: ['Started kubelet'], pattern: /(?:"|\] )Started kubelet/, from: KUBELET },
  /** Past the last start-up step that can end the process. */
  kubeletInitialized: { anchors: ['Starting Kubelet Plugin Manager', 'anager: starting control loop'], from: KUBELET },
  registering: {
    anchors: ['Attempting to register node'],
    pattern: /register node"?[ ,](?:"?node"?[=:]")?(?<name>[\w.-]+)/,
    from: KUBELET,
  },
  registered: { anchors: ['Successfully registered node'], from: KUBELET },
  becameReady: {
    anchors: ['as it just became ready', 'NodeReady'],
    pattern: /just became ready|"NodeReady"|status is now: NodeReady|Recording NodeReady/,
  },
  becameNotReady: { anchors: ['Node became not ready'], from: KUBELET },
  /** A pod runs, and the API server has been told so. */
  podRunning: { anchors: ['Observed pod startup duration'], from: KUBELET },

  runtimeExited: {
    anchors: UNIT_EXITED,
    pattern: /\.service: (?:[Mm]ain process exited|Failed with result)/,
    from: RUNTIME,
  },
  runtimeServing: {
    anchors: [
      'containerd successfully booted',
      'Started crio',
      'Started Container Runtime Interface',
      'Daemon has completed initialization',
      'ontainerd is now running',
    ],
    from: RUNTIME,
  },
  /** The kubelet has spoken to the runtime. */
  runtimeConnected: {
    anchors: ['Container runtime initialized'],
    pattern: /containerRuntime"?[=:]"(?<runtime>[\w-]+)"[ ,]"?version"?[=:]"v?(?<version>[^"]+)"/,
    from: KUBELET,
  },
  containerdVersion: { anchors: ['starting containerd'], pattern: / version="?v?(?<version>\d[^" ]*)/, from: RUNTIME },
  sandboxStarted: { anchors: ['returns sandbox id', 'Ran pod sandbox'], from: RUNTIME },

  driverFromRuntime: { anchors: ['Using cgroup driver setting received from the CRI'], from: KUBELET },
  driverFromKubelet: { anchors: ['Falling back to using cgroupDriver'], from: KUBELET },
  /** The settings that the running kubelet and containerd dump as they start. */
  kubeletSettings: {
    anchors: ['Creating Container Manager object'],
    pattern: /CgroupDriver"?:"?(?<driver>systemd|cgroupfs)/,
    from: KUBELET,
  },
  containerdSettings: {
    anchors: ['Start cri plugin with config', 'starting cri plugin'],
    pattern: /runc"?:\{[^}]{0,2000}?SystemdCgroup"?:(?<systemd>true|false)/,
    from: RUNTIME,
  },
} as const satisfies Record<string, Signal>;
