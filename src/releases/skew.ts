// How far a component may be from the API server. Breaking the policy is unsupported, but the
// components do not refuse to start over it.
// Source: kubernetes/website releases/version-skew-policy.md.

export type SkewedComponent = 'kubelet' | 'kube-proxy' | 'kube-controller-manager' | 'kube-scheduler' | 'kubectl';

export interface SkewProblem {
  readonly kind: 'too-old' | 'too-new';
  /** How many minor versions the policy allows in that direction. */
  readonly allowed: number;
}

function allowedLag(component: SkewedComponent, minor: number): number {
  if (component !== 'kubelet' && component !== 'kube-proxy') return 1;
  return minor < 25 ? 2 : 3;
}

export function skewProblem(
  component: SkewedComponent,
  minor: number,
  apiServerMinor: number,
): SkewProblem | undefined {
  const lead = component === 'kubectl' ? 1 : 0;
  if (minor - apiServerMinor > lead) return { kind: 'too-new', allowed: lead };
  const lag = allowedLag(component, minor);
  return apiServerMinor - minor > lag ? { kind: 'too-old', allowed: lag } : undefined;
}

/** The releases strictly between the two. An API server must run each of them on the way. */
export function skippedMinors(from: number, to: number): number[] {
  return Array.from({ length: Math.max(0, to - from - 1) }, (_, index) => from + 1 + index);
}
