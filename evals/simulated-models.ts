import { fake } from 'vitest-promptbench'
import { simulate } from './simulated-reply.js'

/** Stand-ins that need no key. PROMPTBENCH_MODELS=gpt-5.6-sol replaces them with a model from models.yaml. */
export const simulatedModels = [
  // The prices are made up, so that the report has costs to compare. Nothing is charged.
  fake({
    id: 'simulated-large',
    latencyMs: 3,
    price: { input: 2, output: 8 },
    reply: (request) => simulate(1, request),
  }),
  fake({
    id: 'simulated-small',
    latencyMs: 1,
    price: { input: 0.2, output: 0.8 },
    reply: (request) => simulate(0, request),
  }),
]
