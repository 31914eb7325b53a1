import { marks } from '../logs/marks.ts';
import { parseEnvironmentFile } from '../syntax/environment-file.ts';
import { fact } from './node.ts';
import { versionIn } from './version.ts';

export interface OperatingSystem {
  /** `ID`, `VERSION_ID` and `PRETTY_NAME` of os-release. */
  id?: string;
  version?: string;
  name?: string;
  family?: 'debian' | 'rhel' | 'suse';
  kernel?: string;
  bootArguments: string[];
}

export const operatingSystem = fact((node): OperatingSystem => {
  const file = node.files.read('/etc/os-release', '/usr/lib/os-release');
  const release = file && parseEnvironmentFile(file);
  const field = (name: string): string | undefined => release?.get(name)?.text;
  const likeness = `${field('ID')} ${field('ID_LIKE')}`;
  const families = { debian: /debian|ubuntu/, rhel: /rhel|fedora|centos|amzn/, suse: /suse|sles/ } as const;
  const commandLine = node.files.read('/proc/cmdline')?.text ?? node.history.last(marks.commandLine)?.values.arguments;
  return {
    id: field('ID'),
    version: field('VERSION_ID'),
    name: field('PRETTY_NAME'),
    family: (['debian', 'rhel', 'suse'] as const).find((family) => families[family].test(likeness)),
    kernel: versionIn(node.files.read('/proc/version')?.text ?? node.history.last(marks.boot)?.values.kernel),
    bootArguments: commandLine?.trim().split(/\s+/) ?? [],
  };
});
