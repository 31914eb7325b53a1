import type { Area } from '../diagnoser.ts';
import { cloudProviderInvalid } from '../cloud-provider-invalid.ts';
import { credentialProviderInvalid } from '../credential-provider-invalid.ts';
import { featureGateInvalid } from '../feature-gate-invalid.ts';
import { kernelTunablesMismatch } from '../kernel-tunables-mismatch.ts';
import { kmsgUnavailable } from '../kmsg-unavailable.ts';
import { kubeletBinaryMissing } from '../kubelet-binary-missing.ts';
import { kubeletCaFileMissing } from '../kubelet-ca-file-missing.ts';
import { kubeletCheckpointInvalid } from '../kubelet-checkpoint-invalid.ts';
import { kubeletConfigInvalid } from '../kubelet-config-invalid.ts';
import { kubeletConfigMissing } from '../kubelet-config-missing.ts';
import { kubeletFlagUnknown } from '../kubelet-flag-unknown.ts';
import { kubeletKubeconfigMissing } from '../kubelet-kubeconfig-missing.ts';
import { kubeletNotRunning } from '../kubelet-not-running.ts';
import { kubeletPortInUse } from '../kubelet-port-in-use.ts';
import { kubeletReservationInvalid } from '../kubelet-reservation-invalid.ts';
import { kubeletServingCertInvalid } from '../kubelet-serving-cert-invalid.ts';
import { kubeletUnitInvalid } from '../kubelet-unit-invalid.ts';
import { kubeletVersionSkew } from '../kubelet-version-skew.ts';
import { swapEnabled } from '../swap-enabled.ts';

export const kubelet: Area = {
  name: 'Kubelet',
  causes: [
    kubeletNotRunning,
    kubeletBinaryMissing,
    kubeletUnitInvalid,
    kubeletFlagUnknown,
    featureGateInvalid,
    kubeletConfigMissing,
    kubeletConfigInvalid,
    kubeletKubeconfigMissing,
    kubeletCaFileMissing,
    kubeletServingCertInvalid,
    kubeletPortInUse,
    kubeletCheckpointInvalid,
    kubeletReservationInvalid,
    kubeletVersionSkew,
    cloudProviderInvalid,
    credentialProviderInvalid,
    swapEnabled,
    kernelTunablesMismatch,
    kmsgUnavailable,
  ],
};
