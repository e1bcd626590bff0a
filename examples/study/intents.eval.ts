// The study of docs/study.md. INTENTS names a file of cases such as {"id": …, "input": {"text": …}, "expected": "pay_bill"}.
import { dataset, describePrompt, expect, folder } from 'vitest-promptbench'

describePrompt(
  'intents',
  { prompts: folder('styles'), cases: dataset(process.env.INTENTS ?? 'cases.jsonl'), trials: 1, stopEarly: true },
  ({ trial }) => {
    trial('label', ({ reply, expected }) => expect(reply).toMatchDecision(String(expected)))
  },
)
