/**
 * The order in which a kubelet meets faults. Up to `LAST_STARTUP_STAGE` these are the steps of its start-up, each of
 * which ends the process and hides all later ones (cmd/kubelet/app/server.go, pkg/kubelet/kubelet.go). Such a fault,
 * found in the files while the kubelet runs, waits for the next restart.
 */
export const STAGE = {
  launch: 0,
  flags: 1,
  gateFlags: 2,
  flagValues: 3,
  configFile: 4,
  gates: 6,
  configValues: 8,
  servingCertificates: 9,
  kubeconfig: 11,
  runtimeSocket: 13,
  containerManager: 15,
  kubeletObject: 16,
  listen: 17,
  cadvisor: 18,
  managers: 19,
  // From here on the kubelet keeps running.
  runtime: 30,
  sandbox: 35,
  staticPods: 40,
  controlPlane: 45,
  identity: 50,
  apiServer: 55,
  podNetwork: 60,
  /** A fault of the host moves up to the stage of whatever it explains. */
  host: 70,
  sluggish: 80,
  upgrade: 90,
} as const;

export const LAST_STARTUP_STAGE = STAGE.managers;
