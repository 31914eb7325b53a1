export class NoAnswer extends Error {
  constructor(seconds: number) {
    super(`no answer in ${seconds} s`);
  }
}

/** Gives up on the work, which may never end: a process that waits for a dead disk cannot even be killed. */
export async function within<Result>(seconds: number, work: Promise<Result>): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    // An answer that came while this process was busy is taken first.
    timer = setTimeout(() => setImmediate(reject, new NoAnswer(seconds)), seconds * 1000);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** A stream that is started at once, fails when it is silent for this long, and is stopped when its reader leaves. */
export function paced(seconds: number, start: (stop: AbortSignal) => AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const controller = new AbortController();
  const source = start(controller.signal)[Symbol.asyncIterator]();
  const first = within(seconds, source.next());
  first.catch(() => controller.abort());
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      for (let next = await first; !next.done; next = await within(seconds, source.next())) yield next.value;
    } finally {
      controller.abort();
      source.return?.().catch(() => undefined);
    }
  }
  return chunks();
}
