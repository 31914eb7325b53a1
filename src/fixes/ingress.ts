/** An Ingress of `extensions/v1beta1` or `networking.k8s.io/v1beta1` as `networking.k8s.io/v1`. */
import { asArray, asRecord } from '../syntax/values.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Without the fields that the API server sets. */
export function convertIngress(ingress: unknown): unknown {
  const { metadata, spec } = asRecord(ingress);
  const { name, namespace, labels, annotations } = asRecord(metadata);
  const own = Object.entries(asRecord(annotations)).filter(([key]) => key !== LAST_APPLIED);
  const { backend, rules, ...rest } = asRecord(spec);
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name, namespace, labels, annotations: own.length ? Object.fromEntries(own) : undefined },
    spec: {
      ...rest,
      ...(backend ? { defaultBackend: convertBackend(backend) } : {}),
      rules: rules ? asArray(rules).map(convertRule) : undefined,
    },
  };
}

function convertRule(rule: unknown): unknown {
  const { http, ...rest } = asRecord(rule);
  const paths = asArray(asRecord(http).paths).map((entry) => {
    const { backend, pathType, ...path } = asRecord(entry);
    // This type keeps the matching that the controller gave a path without one.
    return { ...path, pathType: pathType ?? 'ImplementationSpecific', backend: convertBackend(backend) };
  });
  return http ? { ...rest, http: { paths } } : rest;
}

function convertBackend(backend: unknown): unknown {
  const { serviceName, servicePort, ...rest } = asRecord(backend);
  if (serviceName === undefined) return backend;
  const port = /^\d+$/.test(String(servicePort)) ? { number: Number(servicePort) } : { name: servicePort };
  return { ...rest, service: { name: serviceName, port } };
}
