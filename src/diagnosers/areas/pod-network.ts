import type { Diagnoser } from '../diagnoser.ts';

/** The part of the Network area that concerns pods' own network. */
export const podNetwork: Diagnoser[] = [];
