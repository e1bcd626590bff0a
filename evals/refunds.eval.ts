import { dataset, describePrompt, expect, folder, judge } from 'vitest-promptbench'
import { RefundCase, RefundReply } from './refund-schemas.js'
import { simulatedJudge } from './simulated-judge.js'
import { simulatedModels } from './simulated-models.js'

const grounded = judge({ model: simulatedJudge, criteria: judge.grounded })

describePrompt(
  'refunds',
  {
    prompts: folder('../prompts/styles'),
    models: simulatedModels,
    cases: dataset('../datasets/refunds.jsonl', RefundCase),
    trials: 5,
    // Every style is given the same task and the same case, so that only the style differs.
    parity: { partials: ['task', 'evidence-policy', 'output-schema', 'constraints', 'case'] },
  },
  ({ trial, gate }) => {
    trial('decision', { weight: 4 }, ({ reply, expected }) => {
      expect(reply).toMatchDecision(expected.decision)
    })
    trial('facts', { weight: 2 }, ({ reply, expected }) => {
      expect(reply).toCoverFacts(expected.requiredFacts)
    })
    trial('no false claims', { weight: 2 }, ({ reply, expected }) => {
      expect(reply).toAvoidClaims(expected.forbiddenClaims)
    })
    trial('valid JSON', ({ reply }) => {
      expect(reply).toBeValidJson()
    })
    trial('schema', ({ reply }) => {
      expect(reply).toMatchSchema(RefundReply)
    })
    trial('complete', ({ reply }) => {
      expect(reply).toBeComplete(['decision', 'explanation', 'sources'])
    })
    // Where the evidence settles nothing, "I cannot tell" is the right thing to say.
    trial('answers', { when: ({ expected }) => expected.decision !== 'escalate' }, ({ reply }) => {
      expect(reply).toAnswer()
    })
    trial('concise', ({ reply }) => {
      expect(reply).toHaveWordCount({ field: 'explanation', max: 60 })
    })
    trial('grounded', { weight: 2 }, async ({ reply }) => {
      await expect(reply).toPassJudge(grounded)
    })

    gate('minimal is usable', ({ minimal }) => {
      expect(minimal).toScoreAtLeast(0.65)
    })
    gate('procedural is good enough to ship', ({ procedural }) => {
      expect(procedural).toScoreAtLeast(0.75)
    })
  },
)
