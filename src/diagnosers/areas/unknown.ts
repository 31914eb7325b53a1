import type { Area } from '../diagnoser.ts';
import { unrecognizedFailure } from '../unrecognized-failure.ts';

export const unknown: Area = { name: 'Unknown', causes: [unrecognizedFailure] };
