import { apiserverConnectionStale } from '../apiserver-connection-stale.ts';
import { apiserverDnsFailure } from '../apiserver-dns-failure.ts';
import { apiserverUnreachable } from '../apiserver-unreachable.ts';
import { defaultRouteMissing } from '../default-route-missing.ts';
import type { Area } from '../diagnoser.ts';
import { ipForwardingDisabled } from '../ip-forwarding-disabled.ts';
import { iptablesUnavailable } from '../iptables-unavailable.ts';
import { kernelModuleMissing } from '../kernel-module-missing.ts';
import { nodeIpChanged } from '../node-ip-changed.ts';
import { proxyInterceptsApiserver } from '../proxy-intercepts-apiserver.ts';
import { podNetwork } from './pod-network.ts';

export const network: Area = {
  name: 'Network',
  causes: [
    ...podNetwork,
    kernelModuleMissing,
    iptablesUnavailable,
    ipForwardingDisabled,
    apiserverUnreachable,
    apiserverConnectionStale,
    apiserverDnsFailure,
    proxyInterceptsApiserver,
    nodeIpChanged,
    defaultRouteMissing,
  ],
};
