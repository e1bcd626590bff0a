import { fake } from 'vitest-promptbench'
import { simulate } from './simulated-reply.js'

/** Stand-ins that need no key. PROMPTBENCH_MODELS=gpt-5.6-sol replaces them with a model from models.yaml. */
export const simulatedModels = [
  fake({ id: 'simulated-large', latencyMs: 3, reply: (request) => simulate(1, request) }),
  fake({ id: 'simulated-small', latencyMs: 1, reply: (request) => simulate(0, request) }),
]
