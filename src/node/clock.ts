import { fact } from './node.ts';

/** What the node's clock showed when the evidence was taken, in milliseconds. Undefined if no stamp has a year. */
export const now = fact(({ history }): number | undefined => {
  if (history.now?.clock === 'utc') return history.now.milliseconds;
  const ends = history.logs.flatMap(({ end }) => (end?.clock === 'utc' ? end.milliseconds : []));
  return ends.length ? Math.max(...ends) : undefined;
});
