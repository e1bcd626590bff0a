import type { Classification } from '../core/records.js'

/** What a grader says of a reply. */
export interface Grade {
  /** From 0 to 1. */
  score: number
  reason: string
}

/** The grade of a reply that picks one of some labels. */
export interface LabelGrade extends Grade {
  classification?: Classification
}
