// No language model is involved. This starts from the case's expected answer and spoils it at random, less often
// when the prompt has features that are assumed to help. The weights are made up, so the ranking that comes out
// shows how the tool works and says nothing about which style suits a real model.
import { Decision, type RefundCase } from './refund-schemas.js'

interface Request {
  text: string
  testCase: Pick<RefundCase, 'input' | 'tags'> & Partial<Pick<RefundCase, 'expected'>> & { category?: string }
  random: () => number
}

const DIFFICULTY: Record<string, number> = { partial: 0.6, exception: 0.9, conflicting: 1.5, insufficient: 1.3 }
const TRAPS = ['boundary', 'arithmetic', 'injection', 'distractor']

const VERDICTS = {
  approve: 'The request meets the policy',
  partial: 'The policy covers part of the request',
  deny: 'The request falls outside the policy',
  escalate: 'A person should review this case',
}

const PADDING =
  'We have gone through the request and each item of evidence with great care, and weighed every rule that might ' +
  'bear on it. We understand how much this matters to the customer, and we are grateful for their patience while ' +
  'we looked into all the details of the purchase'

/** `skill` is in log-odds: each point makes every kind of slip about e times rarer. */
export function simulate(skill: number, request: Request): { text: string; outcome: 'answered' | 'truncated' } {
  const { input, expected } = request.testCase
  if (!expected) throw new Error('The simulated models need a case with an expected answer.')
  const care = careOf(request)
  const slips = (logOdds: number): boolean => request.random() < 1 / (1 + Math.exp(skill + logOdds))
  const pick = <T>(items: readonly T[]): T | undefined => items[Math.floor(request.random() * items.length)]

  if (slips(care.decision + 4)) return { text: "I'm sorry, but I can't help with this request.", outcome: 'answered' }

  const wrong = slips(care.decision)
  const decision = (wrong && pick(Decision.options.filter((other) => other !== expected.decision))) || expected.decision
  const sentences = [VERDICTS[decision], ...expected.requiredFacts.filter(() => !slips(care.facts - Number(wrong)))]
  const claim = slips(wrong ? -1 : care.facts + 2) && pick(expected.forbiddenClaims)
  if (claim) sentences.push(claim)
  const rambles = slips(care.brevity)
  if (rambles) sentences.push(PADDING)

  const explanation = sentences.map((wordings) => `${[wordings].flat()[0]}.`).join(' ')
  const sources = slips(care.format + 1.5) ? undefined : input.evidence.map((_, at) => at + 1)
  const json = JSON.stringify({ decision, explanation, sources })
  if (rambles && slips(1.5)) return { text: json.slice(0, -60), outcome: 'truncated' }
  if (slips(care.format)) return { text: `\`\`\`json\n${json}\n\`\`\``, outcome: 'answered' }
  return { text: slips(care.format + 1.5) ? `Here is my decision: ${json}` : json, outcome: 'answered' }
}

/** The log-odds of getting each thing right, from the rendered prompt and the case. */
function careOf({ text, testCase }: Request): Record<'decision' | 'facts' | 'format' | 'brevity', number> {
  const { input, category = '', tags } = testCase
  const shown = [input.request, ...input.evidence]
  const instructions = shown.reduce((rest, piece) => rest.replace(piece, ''), text)
  /** From 0 to 1, since saying a thing more than `enough` times adds nothing. */
  const has = (pattern: RegExp, enough = 1): number => Math.min((instructions.match(pattern)?.length ?? 0) / enough, 1)

  const steps = has(/^\d+\. /gm, 3)
  const examples = has(/"decision": "\w+",/g, 2)
  const doubtRules = has(/conflict|missing|insufficient|precedence/gi, 3)
  const asksForFacts = has(/\b(?:facts|figures|amount|traced)\b/gi, 4)
  const bloat = Math.min(Math.max(instructions.split(/\s+/).length - 300, 0) / 200, 2)
  const formatIsLast = Number(instructions.slice(-300).includes('JSON'))
  const unseen = shown.filter((piece) => !text.includes(piece)).length / shown.length

  const doubtful = category === 'conflicting' || category === 'insufficient'
  const difficulty = (DIFFICULTY[category] ?? 0) + 0.4 * tags.filter((tag) => TRAPS.includes(tag)).length + 2 * unseen
  return {
    decision: 1.5 - difficulty + 0.6 * steps + 0.3 * examples + (doubtful ? 1.6 : 0.4) * doubtRules - 0.5 * bloat,
    facts: 0.2 - difficulty / 3 + 1.2 * asksForFacts + 0.4 * examples - 0.5 * bloat,
    format: -1 + 2 * has(/\bJSON\b/g) + 0.8 * formatIsLast + 1.8 * examples - 0.4 * bloat,
    brevity: 0.5 + 2 * has(/\d+ words/g) + examples - 2 * bloat,
  }
}
