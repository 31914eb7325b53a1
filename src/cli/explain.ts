import { Command } from 'commander';
import { AREAS, DIAGNOSERS } from '../diagnosers/index.ts';
import { InputError } from '../errors.ts';
import { listOf, pageOf, sectionsOf } from '../report/manual.ts';
import { printJson } from './output.ts';

export function explainCommand(): Command {
  return new Command('explain')
    .description('the manual page of a cause, or the list of causes')
    .argument('[id]', 'a cause id')
    .option('--json', 'print it as JSON')
    .action((id: string | undefined, { json }: { json?: boolean }) => {
      const cause = DIAGNOSERS.find((one) => one.id === id);
      if (id !== undefined && !cause) throw new InputError(`no cause is called ${id}; "notready explain" lists them`);
      if (!json) process.stdout.write(cause ? pageOf(cause) : listOf(AREAS));
      else if (cause)
        printJson({ schemaVersion: 1, id, title: cause.title, sections: Object.fromEntries(sectionsOf(cause)) });
      else
        printJson({
          schemaVersion: 1,
          causes: AREAS.flatMap(({ name, causes }) =>
            causes.map((one) => ({ id: one.id, area: name, title: one.title })),
          ),
        });
    });
}
