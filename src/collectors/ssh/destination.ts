import { InputError } from '../../errors.ts';

const NAME = String.raw`\w[\w.+-]{0,252}`;
const IPV6 = String.raw`[\da-f]{0,4}:[\da-f]{0,4}:[\da-f:.]{1,40}(?:%\w{1,16})?`;
const DESTINATION = new RegExp(
  String.raw`^(?:ssh://)?((?:${NAME}@){0,2})(?:(${IPV6})|(?:\[(${IPV6})\]|(${NAME}))(?::(\d{1,5}))?)$`,
  'i',
);

/** ssh's arguments for `[user@]host[:port]`. A name goes into a ProxyCommand too, so it may hold no shell syntax. */
export function destinationArguments(text: string): string[] {
  const [whole, user, bare, bracketed, name, port] = DESTINATION.exec(text) ?? [];
  if (!whole)
    throw new InputError(`"${text}" is not a host: give [USER@]HOST[:PORT], and put options in ~/.ssh/config`);
  return [...(port ? ['-p', port] : []), '--', `${user}${bare ?? bracketed ?? name}`];
}
