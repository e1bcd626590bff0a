import { join } from 'node:path'
import { expect, test } from 'vitest'
import { IMPORTS } from '../support/evals.js'
import { createProject } from '../support/project.js'

// The accuracies are those published with BIG-Bench-Hard (Suzgun et al., 2022) for code-davinci-002.
const TASKS = {
  boolean_expressions: { direct: '88.4', cot: '92.8', winner: 'cot' },
  date_understanding: { direct: '63.6', cot: '87.2', winner: 'cot' },
  multistep_arithmetic_two: { direct: '1.2', cot: '47.6', winner: 'cot' },
  snarks: { direct: '61.2', cot: '59.6', winner: null },
  word_sorting: { direct: '50.4', cot: '40.4', winner: 'direct' },
}

test('recorded BIG-Bench-Hard replies give the published accuracies and the five verdicts', async () => {
  const data = join(process.env.PROMPTBENCH_SHARED_DATA!, 'bbh')
  const project = createProject({
    'bbh.eval.ts': `${IMPORTS}
      const MARKER = 'the answer is '
      const answerIn = (text) => text.includes(MARKER) ? text.split(MARKER).at(-1).trim().replace(/\\.$/, '') : text.trim()

      for (const task of ${JSON.stringify(Object.keys(TASKS))}) {
        const at = (name) => ${JSON.stringify(data)} + '/' + task + '/' + name
        describePrompt(task, { prompts: folder(at('')), cases: dataset(at('cases.jsonl')), models: [replay(at('replies.jsonl'))] }, () => {
          trial('exact', ({ reply, expected }) => expect(answerIn(reply.text)).toBe(expected))
        })
      }`,
  })
  expect((await project.evals()).code).toBe(0)

  const found = project.summary().evals.map(({ name, cells, verdicts }) => [
    name,
    {
      ...Object.fromEntries(cells.map(({ prompt, score }) => [prompt, (100 * score.mean).toFixed(1)])),
      winner: verdicts[0].winner,
    },
  ])
  expect(Object.fromEntries(found)).toEqual(TASKS)
})
