import { apiserverUnreachable } from '../apiserver-unreachable.ts';
import type { Area } from '../diagnoser.ts';
import { podNetwork } from './pod-network.ts';

export const network: Area = { name: 'Network', causes: [...podNetwork, apiserverUnreachable] };
