import type { Area } from '../diagnoser.ts';
import { addonIncompatible } from '../addon-incompatible.ts';
import { apiVersionRemoved } from '../api-version-removed.ts';
import { certificateExpiring } from '../certificate-expiring.ts';
import { cgroupDriverChanges } from '../cgroup-driver-changes.ts';
import { cgroupV1Deprecated } from '../cgroup-v1-deprecated.ts';
import { cgroupV1OverrideActive } from '../cgroup-v1-override-active.ts';
import { cgroupV2WorkloadRisk } from '../cgroup-v2-workload-risk.ts';
import { ipvsDeprecated } from '../ipvs-deprecated.ts';
import { kubeDnsDeprecated } from '../kube-dns-deprecated.ts';
import { pdbBlocksDrain } from '../pdb-blocks-drain.ts';
import { proxyCatchesClusterTraffic } from '../proxy-catches-cluster-traffic.ts';
import { upgradeImageMissing } from '../upgrade-image-missing.ts';
import { upgradeSkipsRelease } from '../upgrade-skips-release.ts';

export const upgrades: Area = {
  name: 'Upgrades',
  causes: [
    cgroupV1OverrideActive,
    cgroupV1Deprecated,
    apiVersionRemoved,
    addonIncompatible,
    pdbBlocksDrain,
    upgradeSkipsRelease,
    upgradeImageMissing,
    certificateExpiring,
    proxyCatchesClusterTraffic,
    cgroupDriverChanges,
    cgroupV2WorkloadRisk,
    ipvsDeprecated,
    kubeDnsDeprecated,
  ],
};
