import { containersLike, distinctImages, type Container } from '../manifests/workloads.ts';
import { defineOutlook, manualFix } from './shared/upgrade.ts';

/** Only the image tells: CoreDNS keeps the name and the label, and the node-local cache comes from the same project. */
const IMAGE = /k8s-dns-kube-dns|kubedns-(?:amd64|arm)/;

export const kubeDnsDeprecated = defineOutlook<Container>({
  id: 'kube-dns-deprecated',
  title: 'The cluster runs kube-dns, which has an end in sight',
  find: (node) => distinctImages(containersLike(node, IMAGE)).filter(({ repository }) => IMAGE.test(repository)),
  cite: (container) => container.cite(['image']),

  assess: ({ target }) => ({
    summary: `The cluster runs kube-dns. It will work on 1.${target}, but is deprecated with 1.37, and no packages are expected after 1.40.`,
    fixes: [
      manualFix('Move to CoreDNS before 1.40, apart from this upgrade', [
        'Carry stubDomains and upstreamNameservers over to a Corefile, and run CoreDNS behind the same Service.',
        'Once names resolve, delete the kube-dns Deployment. Keep the Service named kube-dns: every pod has its address.',
      ]),
    ],
  }),

  manual: {
    what: `kube-dns is deprecated with 1.37, and no packages are expected after 1.40. kubeadm has not managed it since 1.21. A
      Service named kube-dns proves nothing: CoreDNS uses that name too.`,
    fix: `Run CoreDNS behind the same Service, with the same stub domains and upstream servers, then remove kube-dns.`,
    avoid: `Do not delete the Service: its address is in the resolv.conf of every running pod.`,
  },
});
