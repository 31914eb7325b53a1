import { collect } from '../../src/collectors/collect.ts';

export async function textOf(chunks) {
  const all = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all).toString();
}

/** The snapshot of a host, and the text of each log by its name. */
export async function collected(host, options = {}) {
  const logs = {};
  const snapshot = await collect(
    host,
    async ({ name, chunks }) => {
      logs[name] = await textOf(chunks);
    },
    options,
  );
  return { snapshot, logs };
}
