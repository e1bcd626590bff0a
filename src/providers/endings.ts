import type { Failure } from '../core/failure.js'
import type { Completion, Outcome } from '../core/messages.js'

/** `malformed` is the model's failure, and is graded. `broken` is the server's, and is an error. */
export type Ending = Outcome | 'malformed' | 'broken'

/** Servers have finish reasons of their own. The first row that fits any of a reply's reasons counts. */
const FINISH_REASONS: [Ending, RegExp][] = [
  ['malformed', /malformed_|^(unexpected_tool_call|too_many_tool_calls|tool_use_failed)$/i],
  [
    'filtered',
    /^content[_-]filter|^(sensitive|(image_)?(safety|recitation|prohibited_content)|blocklist|spii|guardrail_intervened)$/i,
  ],
  ['broken', /^(error|network_error|abort(ed)?|cancell?ed|insufficient_system_resource)$/i],
  ['refused', /^refusal$/],
  ['truncated', /^(length|model_length|max_(output_)?tokens|(model_context_window|reasoning_deadline)_exceeded)$/i],
]

export function endingOf(...reasons: (string | null | undefined)[]): Ending {
  return FINISH_REASONS.find(([, form]) => reasons.some((reason) => reason && form.test(reason)))?.[0] ?? 'answered'
}

const MALFORMED =
  'The server could not read a tool call or JSON that the model wrote. Such a reply is graded without it.'

export function ended(ending: Exclude<Ending, 'broken'>): Pick<Completion, 'outcome' | 'warnings'> {
  return ending === 'malformed' ? { outcome: 'answered', warnings: [MALFORMED] } : { outcome: ending }
}

/** The errors that servers give for what a model wrote, or for what their filter saw. */
const ERRORS = [
  {
    ending: 'malformed',
    code: /^(tool_use_failed|json_validate_failed|output_parse_failed)$/,
    message:
      /MALFORMED_FUNCTION_CALL|error parsing tool call|failed to parse tool call|model produced invalid sequence/i,
  },
  {
    ending: 'filtered',
    code: /^(content_filter|content_policy_violation|moderation_blocked|data_inspection_failed|ResponsibleAIPolicyViolation|(bio|cyber)_policy)$/,
    message:
      /(input|prompt) was flagged|requires moderation|content management policy|blocked by content filter|content exists risk|PROHIBITED_CONTENT/i,
  },
] as const

/** The reply that a failure stands for, whatever its status, if the model or a filter caused it. */
export function modelsOwnFailure({ status, code = '', type = '', message, usage }: Failure): Completion | undefined {
  // With no status, the words are those of the user's own code.
  if (status === undefined) return undefined
  const found = ERRORS.find((known) => known.code.test(code) || known.code.test(type) || known.message.test(message))
  return found && { text: '', ...ended(found.ending), usage: usage ?? null }
}

export function isModelsOwnFailure({ outcome, warnings }: Completion): boolean {
  return outcome === 'filtered' || Boolean(warnings?.includes(MALFORMED))
}
