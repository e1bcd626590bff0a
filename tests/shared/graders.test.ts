import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { toMatchDecision } from '../../src/graders/decision.js'
import { toCoverFacts } from '../../src/graders/facts.js'
import { toMatchNumber } from '../../src/graders/number.js'

const rowsOf = (path: string): any[] =>
  readFileSync(join(process.env.PROMPTBENCH_SHARED_DATA!, path), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

/** How many chain-of-thought replies the grader marks as BIG-Bench-Hard's authors do, and how many there are. */
function agreement(task: string, grade: (text: string, expected: string) => { score: number }): number[] {
  const answers = new Map(rowsOf(`bbh/${task}/cases.jsonl`).map(({ id, expected }) => [id, expected]))
  const replies = rowsOf(`bbh/${task}/replies.jsonl`).filter(({ prompt }) => prompt === 'cot')
  const agreed = replies.filter(({ case: id, text }) => {
    const [, ...marked] = text.split('the answer is ')
    const official = marked.at(-1)?.trim().replace(/\.$/, '') === answers.get(id)
    return grade(text, answers.get(id)).score === Number(official)
  })
  return [agreed.length, replies.length]
}

test.each([
  ['boolean_expressions', 250],
  ['date_understanding', 250],
  ['snarks', 178],
])('toMatchDecision marks every reply of %s as the authors do', (task, replies) => {
  expect(agreement(task, (text, expected) => toMatchDecision(text, expected, { field: 'answer' }))).toEqual([
    replies,
    replies,
  ])
})

test('toMatchNumber marks every reply of multistep_arithmetic_two as the authors do', () => {
  expect(agreement('multistep_arithmetic_two', toMatchNumber)).toEqual([250, 250])
})

test('toCoverFacts agrees with people on more NQ301 answers than a substring match does', () => {
  const rows = rowsOf('nq301/answers.jsonl')
  const tally = (passes: (reply: string, references: string[]) => boolean) => {
    const wrong = rows.filter(({ reply, references, acceptable }) => passes(reply, references) !== acceptable)
    const missed = wrong.filter(({ acceptable }) => acceptable).length
    return { agreed: rows.length - wrong.length, missed, passedWrongly: wrong.length - missed }
  }
  const substring = tally((reply, all) => all.some((one) => reply.toLowerCase().includes(one.toLowerCase())))
  const covered = tally((reply, references) => toCoverFacts(reply, [references]).score === 1)
  expect({ substring, covered }).toEqual({
    substring: { agreed: 541, missed: 184, passedWrongly: 20 },
    covered: { agreed: 562, missed: 161, passedWrongly: 22 },
  })
})
