// API versions that a release no longer serves or reads.
// Sources: kubernetes/website reference/using-api/deprecation-guide.md; the registered types and
// lifecycle tags of kubernetes/api; the release notes.

export interface ApiRemoval {
  readonly removedIn: number;
  /** The apiVersion to move to. Absent when there is no direct successor. */
  readonly replacement?: string;
  /** What must change besides `apiVersion`. */
  readonly note?: string;
}

type Row = readonly [
  apiVersions: string,
  kinds: string,
  removedIn: number,
  replacement?: string | undefined,
  note?: string,
];

const SELECTOR = 'spec.selector is required and cannot be changed later.';
const POD_SECURITY = 'Use Pod Security admission or a policy webhook instead.';
const FLOW_CONTROL = 'flowcontrol.apiserver.k8s.io';
const FLOW_KINDS = 'FlowSchema PriorityLevelConfiguration';
const FLOW_NOTE =
  'v1 is served from 1.29, v1beta3 from 1.26 and v1beta2 from 1.23. From v1beta3, assuredConcurrencyShares is nominalConcurrencyShares.';

const ROWS: readonly Row[] = [
  ['extensions/v1beta1 apps/v1beta1 apps/v1beta2', 'Deployment ReplicaSet', 16, 'apps/v1', SELECTOR],
  ['extensions/v1beta1 apps/v1beta2', 'DaemonSet', 16, 'apps/v1', SELECTOR],
  ['apps/v1beta1 apps/v1beta2', 'StatefulSet', 16, 'apps/v1', SELECTOR],
  ['extensions/v1beta1', 'NetworkPolicy', 16, 'networking.k8s.io/v1'],
  ['extensions/v1beta1', 'PodSecurityPolicy', 16, undefined, `policy/v1beta1 serves it up to 1.24. ${POD_SECURITY}`],
  ['settings.k8s.io/v1alpha1', 'PodPreset', 20, undefined, 'A mutating webhook can do the same.'],
  ['batch/v2alpha1', 'CronJob', 21, 'batch/v1'],
  [
    'extensions/v1beta1 networking.k8s.io/v1beta1',
    'Ingress',
    22,
    'networking.k8s.io/v1',
    'spec.backend becomes spec.defaultBackend, backends use service.name and service.port, and every path needs pathType.',
  ],
  ['networking.k8s.io/v1beta1', 'IngressClass', 22, 'networking.k8s.io/v1'],
  [
    'admissionregistration.k8s.io/v1beta1',
    'MutatingWebhookConfiguration ValidatingWebhookConfiguration',
    22,
    'admissionregistration.k8s.io/v1',
    'sideEffects and admissionReviewVersions are required, and failurePolicy defaults to Fail.',
  ],
  [
    'apiextensions.k8s.io/v1beta1',
    'CustomResourceDefinition',
    22,
    'apiextensions.k8s.io/v1',
    'spec.scope is required, and each entry of spec.versions needs a structural schema.',
  ],
  ['apiregistration.k8s.io/v1beta1', 'APIService', 22, 'apiregistration.k8s.io/v1'],
  ['authentication.k8s.io/v1beta1', 'TokenReview', 22, 'authentication.k8s.io/v1'],
  [
    'authorization.k8s.io/v1beta1',
    'LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview',
    22,
    'authorization.k8s.io/v1',
    'spec.group becomes spec.groups.',
  ],
  [
    'certificates.k8s.io/v1beta1',
    'CertificateSigningRequest',
    22,
    'certificates.k8s.io/v1',
    'spec.signerName and spec.usages are required.',
  ],
  ['coordination.k8s.io/v1beta1', 'Lease', 22, 'coordination.k8s.io/v1'],
  [
    'rbac.authorization.k8s.io/v1beta1',
    'ClusterRole ClusterRoleBinding Role RoleBinding',
    22,
    'rbac.authorization.k8s.io/v1',
  ],
  ['scheduling.k8s.io/v1beta1', 'PriorityClass', 22, 'scheduling.k8s.io/v1'],
  ['storage.k8s.io/v1beta1', 'CSIDriver CSINode StorageClass VolumeAttachment', 22, 'storage.k8s.io/v1'],
  ['batch/v1beta1', 'CronJob', 25, 'batch/v1'],
  [
    'discovery.k8s.io/v1beta1',
    'EndpointSlice',
    25,
    'discovery.k8s.io/v1',
    'The topology of an endpoint becomes nodeName and zone.',
  ],
  [
    'events.k8s.io/v1beta1',
    'Event',
    25,
    'events.k8s.io/v1',
    'New events need eventTime, action, reason, reportingController and reportingInstance.',
  ],
  [
    'autoscaling/v2beta1',
    'HorizontalPodAutoscaler',
    25,
    'autoscaling/v2',
    'Fields such as targetAverageUtilization move under target, which needs a type.',
  ],
  ['node.k8s.io/v1beta1', 'RuntimeClass', 25, 'node.k8s.io/v1'],
  [
    'policy/v1beta1',
    'PodDisruptionBudget',
    25,
    'policy/v1',
    'An empty selector now selects every pod in the namespace, where it selected none.',
  ],
  ['policy/v1beta1', 'PodSecurityPolicy', 25, undefined, POD_SECURITY],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', 26, 'autoscaling/v2'],
  [`${FLOW_CONTROL}/v1beta1`, FLOW_KINDS, 26, `${FLOW_CONTROL}/v1`, FLOW_NOTE],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', 27, 'storage.k8s.io/v1'],
  ['kubescheduler.config.k8s.io/v1beta2', 'KubeSchedulerConfiguration', 28, 'kubescheduler.config.k8s.io/v1'],
  ['kubescheduler.config.k8s.io/v1beta3', 'KubeSchedulerConfiguration', 29, 'kubescheduler.config.k8s.io/v1'],
  [`${FLOW_CONTROL}/v1beta2`, FLOW_KINDS, 29, `${FLOW_CONTROL}/v1`, FLOW_NOTE],
  [`${FLOW_CONTROL}/v1beta3`, FLOW_KINDS, 32, `${FLOW_CONTROL}/v1`],
  ['authentication.k8s.io/v1beta1', 'SelfSubjectReview', 33, 'authentication.k8s.io/v1'],
  [
    'admissionregistration.k8s.io/v1beta1',
    'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding',
    34,
    'admissionregistration.k8s.io/v1',
  ],
  [
    'scheduling.k8s.io/v1alpha2',
    'PodGroup Workload',
    37,
    undefined,
    'Delete these objects before the upgrade; create them as scheduling.k8s.io/v1beta1 after it.',
  ],
  [
    'kubeadm.k8s.io/v1beta3',
    'ClusterConfiguration InitConfiguration JoinConfiguration',
    37,
    'kubeadm.k8s.io/v1beta4',
    'Convert the file with "kubeadm config migrate" of kubeadm 1.35; extraArgs becomes a list.',
  ],
];

/** The versions that this release or an earlier one has removed for some kind. */
export function removedApiVersions(minor: number): string[] {
  return [...new Set(ROWS.flatMap(([versions, , removedIn]) => (removedIn <= minor ? versions.split(' ') : [])))];
}

export function apiRemoval(apiVersion: string, kind: string): ApiRemoval | undefined {
  const row = ROWS.find(
    ([versions, kinds]) => versions.split(' ').includes(apiVersion) && kinds.split(' ').includes(kind),
  );
  if (!row) return undefined;
  const [, , removedIn, replacement, note] = row;
  return { removedIn, ...(replacement && { replacement }), ...(note && { note }) };
}
