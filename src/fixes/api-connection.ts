import { sh, type Shell } from './shell.ts';

/** Any HTTP answer will do: without credentials the server may say 401 or 403. */
export function serverAnswers(server: string | Shell): Shell {
  return sh`curl -ksSm5 --noproxy '*' ${server}/healthz`;
}
