import { z } from 'zod'

export const Decision = z.enum(['approve', 'partial', 'deny', 'escalate'])

/** A sentence, or several wordings of which any one will do. */
const Fact = z.union([z.string().min(1), z.array(z.string().min(1)).min(1)])

/** A row of datasets/refunds.jsonl. The cases are invented, and their expected answers are model-labelled. */
export const RefundCase = z.strictObject({
  caseId: z.string(),
  category: z.enum(['eligible', 'ineligible', 'partial', 'exception', 'conflicting', 'insufficient']),
  input: z.strictObject({ request: z.string(), evidence: z.array(z.string()).min(1) }),
  expected: z.strictObject({
    decision: Decision,
    requiredFacts: z.array(Fact).min(1),
    forbiddenClaims: z.array(Fact),
  }),
  tags: z.array(z.string()),
})
export type RefundCase = z.infer<typeof RefundCase>

/** What prompts/partials/output-schema.md asks for. */
export const RefundReply = z.strictObject({
  decision: Decision,
  explanation: z.string(),
  sources: z.array(z.int().positive()),
})
