import type { Area } from '../diagnoser.ts';
import { ociRuntimeBroken } from '../oci-runtime-broken.ts';
import { plegUnhealthy } from '../pleg-unhealthy.ts';
import { runtimeConfigInvalid } from '../runtime-config-invalid.ts';
import { runtimeCriDisabled } from '../runtime-cri-disabled.ts';
import { runtimeDown } from '../runtime-down.ts';
import { runtimeEndpointWrong } from '../runtime-endpoint-wrong.ts';
import { runtimeHandlerMissing } from '../runtime-handler-missing.ts';
import { runtimeSnapshotterUnsupported } from '../runtime-snapshotter-unsupported.ts';
import { runtimeStateCorrupt } from '../runtime-state-corrupt.ts';
import { runtimeTooOld } from '../runtime-too-old.ts';
import { sandboxImageUnavailable } from '../sandbox-image-unavailable.ts';

export const runtime: Area = {
  name: 'Runtime',
  causes: [
    runtimeDown,
    runtimeCriDisabled,
    runtimeEndpointWrong,
    runtimeTooOld,
    runtimeConfigInvalid,
    runtimeStateCorrupt,
    runtimeSnapshotterUnsupported,
    ociRuntimeBroken,
    runtimeHandlerMissing,
    sandboxImageUnavailable,
    plegUnhealthy,
  ],
};
