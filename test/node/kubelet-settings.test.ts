import { describe, expect, test } from 'vitest';
import { atSource } from '../../src/fixes/generated.ts';
import { edit } from '../../src/fixes/fix.ts';
import { removeKubeletFlag, setKubeletGate, setKubeletSetting } from '../../src/fixes/kubelet.ts';
import { containerdConfig } from '../../src/node/containerd-config.ts';
import { kubeletCommand, kubeletUnit } from '../../src/node/kubelet-command.ts';
import { kubeletGate, kubeletSetting, settingsAreKnown } from '../../src/node/kubelet-settings.ts';
import { diagnose, layOut } from '../support/cases.ts';
import { applied, CONFIG, nodeWith, service } from './support.ts';

const ETC = '/etc/systemd/system';
const LIB = '/usr/lib/systemd/system';
const MAX_PODS = { key: ['maxPods'], flag: 'max-pods' };

const flagsOf = (node) => kubeletCommand(node).flags.map(({ name, value }) => `${name}=${value}`);

function maxPods(node) {
  const setting = kubeletSetting(node, MAX_PODS);
  return setting && `${Number(setting.value)} ${setting.citation.source}:${setting.citation.line}`;
}

async function change(layout, stepsOf) {
  const laidOut = layOut(layout);
  const { node } = await diagnose(laidOut);
  return applied(laidOut, node, stepsOf(node));
}

describe('systemd', () => {
  const UNIT = { [`${LIB}/kubelet.service`]: service('ExecStart=/usr/bin/kubelet $ARGS') };

  test.for([
    [
      'drop-ins apply by name, across folders',
      {
        [`${ETC}/kubelet.service.d/10-a.conf`]: service('Environment=ARGS=--max-pods=1'),
        [`${LIB}/kubelet.service.d/20-b.conf`]: service('Environment=ARGS=--max-pods=2'),
      },
      `2 ${LIB}/kubelet.service.d/20-b.conf:2`,
    ],
    [
      'a drop-in in /etc hides its namesake',
      {
        [`${ETC}/kubelet.service.d/10-a.conf`]: service('Environment=ARGS=--v=2'),
        [`${LIB}/kubelet.service.d/10-a.conf`]: service('Environment=ARGS=--max-pods=2'),
      },
      undefined,
    ],
    [
      'an environment file beats a later Environment=, and %N is the unit',
      {
        [`${ETC}/kubelet.service.d/10-a.conf`]: service(
          'EnvironmentFile=-/etc/%N.env',
          'Environment=ARGS=--max-pods=1',
        ),
        '/etc/kubelet.env': '# ARGS=--max-pods=2\nARGS="--v=2 \\\n --max-pods 3"\n',
      },
      '3 /etc/kubelet.env:3',
    ],
    [
      'the later environment file wins, and an empty assignment clears the list',
      {
        [`${ETC}/kubelet.service.d/10-a.conf`]: service(
          ...['/a', '', '/b', '/c'].map((path) => `EnvironmentFile=${path}`),
        ),
        '/a': 'MORE=--max-pods=1\n',
        '/b': 'ARGS=--max-pods=2\n',
        '/c': 'ARGS=--max-pods=3\n',
        [`${LIB}/kubelet.service`]: service('ExecStart=/usr/bin/kubelet $ARGS $MORE'),
      },
      '3 /c:1',
    ],
    [
      'an empty ExecStart= replaces the command, and the last flag wins',
      {
        [`${ETC}/kubelet.service.d/10-a.conf`]: service(
          'ExecStart=',
          'ExecStart=/usr/bin/kubelet --max-pods=1 \\',
          '--max-pods=2',
        ),
      },
      `2 ${ETC}/kubelet.service.d/10-a.conf:4`,
    ],
  ] as const)('%s', async ([, files, expected]) => {
    expect(maxPods(await nodeWith({ files: { ...UNIT, ...files } }))).toBe(expected);
  });

  test('defaults are not known behind a script', async () => {
    const files = { [`${ETC}/kubelet.service`]: service('ExecStart=/opt/start-kubelet.sh') };
    expect(settingsAreKnown(await nodeWith({ files, complete: true }))).toBe(false);
  });

  test('a quoted flag is removed with its quotes', async () => {
    const files = { [`${ETC}/kubelet.service`]: service('ExecStart=/usr/bin/kubelet "--gone=1" --v=2') };
    const { text } = await change({ files }, (node) => removeKubeletFlag(node, 'gone'));
    expect(text).toBe(service('ExecStart=/usr/bin/kubelet --v=2'));
  });
});

describe('config layers', () => {
  const layers = (flags, files) => ({
    files: {
      [`${ETC}/kubelet.service`]: service(`ExecStart=/usr/bin/kubelet --config=/k/c.yaml --config-dir=/k/d ${flags}`),
      '/k/c.yaml': `${CONFIG}maxPods: 1\n`,
      ...files,
    },
  });

  test.for([
    ['the config file', '', { '/k/d/a.yaml': `${CONFIG}maxPods: 2\n` }, '1 /k/c.yaml:3'],
    [
      'the last drop-in',
      '',
      { '/k/d/a/z.conf': `${CONFIG}maxPods: 2\n`, '/k/d/a.conf': `${CONFIG}maxPods: 3\n` },
      '3 /k/d/a.conf:3',
    ],
    ['a null', '', { '/k/d/a.conf': `${CONFIG}maxPods: null\n` }, undefined],
    ['a flag', '--max-pods=4', { '/k/d/a.conf': `${CONFIG}maxPods: 3\n` }, `4 ${ETC}/kubelet.service:2`],
  ] as const)('%s wins, and is where the change goes', async ([, flags, files, expected]) => {
    expect(maxPods(await nodeWith(layers(flags, files)))).toBe(expected);
    const { node, changed } = await change(layers(flags, files), (one) => setKubeletSetting(one, MAX_PODS, 9));
    expect(maxPods(node)).toMatch(/^9 /);
    expect(changed).toHaveLength(1);
  });
});

describe('k3s', () => {
  const base = 'distribution-k3s';
  const MAIN = '/etc/rancher/k3s/config.yaml';
  const AGENT = '/var/lib/rancher/k3s/agent';
  const IN_UNIT = 'image-gc-high-threshold=90';

  test.for([
    ['kubelet-arg+: [v=2]', ['max-pods=200', 'v=2', IN_UNIT]],
    ['kubelet-arg: "--v=2"', ['v=2', IN_UNIT]],
    ['{"kubelet-arg": ["feature-gates+=A=true", "x"]}', ['feature-gates=A=true', 'x=true', IN_UNIT]],
  ] as const)('a drop-in with %s', async ([text, flags]) => {
    expect(flagsOf(await nodeWith({ base, files: { [`${MAIN}.d/a.yaml`]: text } }))).toEqual(flags);
  });

  test('a flag is changed where it is written', async () => {
    const { text, node } = await change({ base }, (one) => setKubeletSetting(one, MAX_PODS, 9));
    expect(text).toContain('  - "max-pods=9"\n');
    expect(maxPods(node)).toBe(`9 ${MAIN}:3`);
  });

  test('a flag leaves the unit with its option', async () => {
    const { node } = await change({ base }, (one) => removeKubeletFlag(one, 'image-gc-high-threshold'));
    expect(kubeletUnit(node).command.map(({ text }) => text)).toEqual(['/usr/local/bin/k3s', 'agent']);
  });

  test('removing the last flag of a drop-in does not bring back those that it hid', async () => {
    const files = { [`${MAIN}.d/a.yaml`]: 'kubelet-arg:\n  - gone=1\n' };
    const { node } = await change({ base, files }, (one) => removeKubeletFlag(one, 'gone'));
    expect(flagsOf(node)).toEqual([IN_UNIT]);
  });

  test("the operator's config counts, and not its stale copy", async () => {
    const files = {
      [MAIN]: 'kubelet-arg: config=/etc/k.yaml\n',
      '/etc/k.yaml': `${CONFIG}maxPods: 1\n`,
      [`${AGENT}/etc/kubelet.conf.d/10-cli-config.conf`]: `${CONFIG}maxPods: 2\n`,
    };
    expect(maxPods(await nodeWith({ base, files }))).toBe('1 /etc/k.yaml:3');
  });

  test('a setting without a flag gets a drop-in of its own', async () => {
    const name = { key: ['memorySwap', 'swapBehavior'] };
    const { node, changed } = await change({ base }, (one) => setKubeletSetting(one, name, 'NoSwap'));
    expect(changed).toEqual([`${AGENT}/etc/kubelet.conf.d/99-notready-memorySwap-swapBehavior.conf`]);
    expect(kubeletSetting(node, name)?.value).toBe('NoSwap');
  });

  test('containerd 2 takes a change in the folder that its config imports', async () => {
    const folder = `${AGENT}/etc/containerd`;
    const files = {
      [`${folder}/config.toml`]: `version = 3\nimports = ["${folder}/config-v3.toml.d/*.toml"]\n`,
      'commands/containerd-version.txt': 'containerd github.com/k3s-io/containerd/v2 v2.1.5-k3s1',
    };
    const { changed, text } = await change({ base, files }, (node) => {
      const toml = containerdConfig(node).layers[0];
      return atSource(node, [
        edit(toml.file, toml.set(['plugins', 'io.containerd.cri.v1.images'], { snapshotter: 'native' })),
      ]);
    });
    expect(changed).toEqual([`${folder}/config-v3.toml.d/zz-notready-snapshotter.toml`]);
    expect(text).toBe('version = 3\n[plugins."io.containerd.cri.v1.images"]\nsnapshotter = "native"\n');
  });
});

describe('k0s', () => {
  const base = 'distribution-k0s';
  const UNIT = `${ETC}/k0sworker.service`;
  const GIVEN = String.raw`--kubelet-extra-args=--max-pods=200\x20--v=2`;

  test.for([GIVEN, '--kubelet-extra-args="--max-pods=200 --v=2"', "--kubelet-extra-args '--max-pods=200 --v=2'"])(
    'flags leave and join %s',
    async (written) => {
      const { node } = await change({ base, replace: { [UNIT]: [GIVEN, written] } }, (one) => [
        ...removeKubeletFlag(one, 'v'),
        ...setKubeletSetting(one, { key: ['failCgroupV1'], flag: 'fail-cgroupv1' }, false),
      ]);
      expect(flagsOf(node)).toEqual(['fail-cgroupv1=false', 'max-pods=200']);
      expect(kubeletUnit(node).command.at(-1)?.text).toBe('--token-file=/etc/k0s/k0stoken');
    },
  );

  test('stacked fixes share one new option', async () => {
    const { node } = await change({ base, replace: { [UNIT]: [GIVEN, ''] } }, (one) => [
      ...setKubeletSetting(one, MAX_PODS, 9),
      ...setKubeletGate(one, 'A', false),
    ]);
    expect(flagsOf(node)).toEqual(['max-pods=9', 'feature-gates=A=false']);
  });
});

test.for(['kind', 'kubespray', 'eks', 'k3s', 'rke2', 'k0s', 'microk8s'])('%s takes a feature gate', async (id) => {
  const { node } = await change({ base: `distribution-${id}` }, (one) => setKubeletGate(one, 'A', false));
  expect(kubeletGate(node, 'A')?.enabled).toBe(false);
});

test("MicroK8s's flags have the snap's folders in them", async () => {
  expect(flagsOf(await nodeWith({ base: 'distribution-microk8s' }))).toContain(
    'kubeconfig=/var/snap/microk8s/current/credentials/kubelet.config',
  );
});

test.for(['eks', 'deckhouse', 'k3s'])('on %s, going to the source twice changes nothing', async (id) => {
  const node = await nodeWith({ base: `distribution-${id}` });
  const steps = setKubeletSetting(node, MAX_PODS, 9);
  expect(atSource(node, steps)).toEqual(steps);
});
