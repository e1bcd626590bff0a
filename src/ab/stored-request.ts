import type { Job } from '../plugin/job.js'
import type { RunData } from '../store/run-data.js'
import type { AbRequest } from './plan.js'

/** A run that goes on from a stored A/B must plan the same prompts again. */
export function abRequestOf(job: Job, stored: readonly RunData[] = []): AbRequest | undefined {
  return job.ab ?? stored.flatMap((run) => [...run.evals.values()]).find(({ plan }) => plan.ab)?.plan.ab
}
