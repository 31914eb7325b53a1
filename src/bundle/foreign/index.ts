import type { Layout } from '../input/layout.ts';
import { EKS } from './eks.ts';
import { KIND } from './kind.ts';
import { MICROK8S } from './microk8s.ts';
import { RANCHER } from './rancher.ts';
import { SOS } from './sos.ts';
import { TALOS } from './talos.ts';
import { TROUBLESHOOT, TROUBLESHOOT_CLUSTER } from './troubleshoot.ts';

export const FOREIGN: Layout[] = [SOS, EKS, RANCHER, TROUBLESHOOT, KIND, MICROK8S, TALOS, TROUBLESHOOT_CLUSTER];
