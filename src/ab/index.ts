export type { AbRuns } from './audit-trail.js'
