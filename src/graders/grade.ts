/** What a grader says of a reply. */
export interface Grade {
  /** From 0 to 1. */
  score: number
  reason: string
}
