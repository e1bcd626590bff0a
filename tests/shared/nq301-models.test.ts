// Measures toBeSimilarTo and the judges against people's labels, on the real models that the variables name.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { hash } from '../../src/core/hash.js'
import { expect as check, fake, judge, openai } from '../../src/index.js'
import { createInProcess } from '../support/in-process.js'

const { PROMPTBENCH_SHARED_DATA, EMBEDDING_URL, JUDGE_URL, JUDGE_SAMPLE = '20' } = process.env
const HOUR = 3_600_000
const rows = readFileSync(join(PROMPTBENCH_SHARED_DATA!, 'nq301/answers.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))

/** Each row's score, or undefined where there is none, and the requests that it took. */
async function scoresOf(sample: any[], assertion: (reply: any, row: any) => Promise<void>) {
  const project = createInProcess()
  const config = {
    prompts: { only: '{{ question }}' },
    models: [fake({ reply: ({ testCase }) => sample[Number(testCase!.id)].reply })],
    cases: sample.map(({ question }, at) => ({ id: String(at), input: { question } })),
    trials: 1,
  }
  const body = ({ trial }) => trial('t', ({ reply, testCase }) => assertion(reply, sample[Number(testCase.id)]))
  const { summary } = await project.run([['nq301', config, body]], { PROMPTBENCH_CONCURRENCY: '5' })
  const trials = project.journal().filter(({ type }) => type === 'trial')
  const scores = new Map(trials.map((one) => [Number(one.case), one.criteria[0].score]))
  return { scores: sample.map((_, at) => scores.get(at)), requests: summary!.spending.judge.sent }
}

function tally(sample: any[], scores: (number | undefined)[], from: number) {
  const usable = sample.flatMap(({ acceptable }, at) =>
    scores[at] === undefined ? [] : { acceptable, passed: scores[at] >= from },
  )
  const missed = usable.filter(({ acceptable, passed }) => acceptable && !passed).length
  const passedWrongly = usable.filter(({ acceptable, passed }) => passed && !acceptable).length
  return {
    of: sample.length,
    usable: usable.length,
    agreed: usable.length - missed - passedWrongly,
    missed,
    passedWrongly,
  }
}

test.skipIf(!EMBEDDING_URL)('toBeSimilarTo', { timeout: HOUR }, async () => {
  const model = openai('embedding', { baseURL: EMBEDDING_URL })
  const { scores } = await scoresOf(rows, (reply, { references }) => check(reply).toBeSimilarTo(references, { model }))
  console.table(Object.fromEntries([0.4, 0.5, 0.6, 0.7, 0.8, 0.9].map((from) => [from, tally(rows, scores, from)])))
  expect(scores).not.toContain(undefined)
})

// As many accepted answers as rejected ones, so that a judge that always says the same agrees on half.
const shuffled = rows.toSorted((a, b) => hash(a).localeCompare(hash(b)))
const sample = [true, false].flatMap((label) =>
  shuffled.filter(({ acceptable }) => acceptable === label).slice(0, Number(JUDGE_SAMPLE) / 2),
)

const judgeModel = () => openai('judge', { baseURL: JUDGE_URL, temperature: 0, maxTokens: 300, timeoutMs: HOUR })
const answered = (question: string, answer: string) => `The answer to "${question}" is: ${answer}`
const anyOf = (references: string[]) => references.join(', or: ')
const EXTRAS = {
  agreesWithReference: ({ references }) => ({ reference: anyOf(references) }),
  facts: ({ references }) => ({ reference: [references] }),
  faithful: ({ question, references }) => ({ evidence: answered(question, anyOf(references)) }),
  contextRecall: ({ question, references, reply }) => ({
    evidence: answered(question, reply),
    reference: [references],
  }),
  contextPrecision: ({ references, reply }) => ({ evidence: [reply], reference: anyOf(references) }),
}

test
  .skipIf(!JUDGE_URL)
  .for(Object.keys(EXTRAS).flatMap((name) => [undefined, true].map((structured) => [name, structured] as const)))(
  'judge.%s, structured: %s',
  { timeout: HOUR },
  async ([name, structured]) => {
    const own = judge({ model: judgeModel(), criteria: judge[name], structured })
    const { scores, requests } = await scoresOf(sample, (reply, row) =>
      check(reply).toPassJudge(own, EXTRAS[name](row)),
    )
    console.log(name, JSON.stringify({ structured, requests, ...tally(sample, scores, 0.5), scores }))
    expect(requests).toBeGreaterThanOrEqual(sample.length)
  },
)

test.skipIf(!JUDGE_URL)('three facts in one request', { timeout: HOUR }, async () => {
  const few = sample.filter((_, at) => at % 2 === 0)
  const others = shuffled.slice(-2).map(({ question, references }) => answered(question, references[0]))
  const own = judge({ model: judgeModel(), criteria: judge.facts })
  const { scores, requests } = await scoresOf(few, (reply, { references }) =>
    check(reply).toPassJudge(own, { reference: [references, ...others] }),
  )
  console.log('three facts', JSON.stringify({ requests, scores }))
  expect(requests).toBeGreaterThanOrEqual(few.length)
})

test.skipIf(!JUDGE_URL)('pairwise', { timeout: HOUR }, async () => {
  const pairs = shuffled
    .flatMap((good) => {
      const bad =
        good.acceptable && shuffled.find(({ question, acceptable }) => question === good.question && !acceptable)
      return bad
        ? { input: { question: good.question, good: good.reply, bad: bad.reply }, expected: anyOf(good.references) }
        : []
    })
    .slice(0, Number(JUDGE_SAMPLE) / 2)
  const project = createInProcess()
  const config = {
    prompts: { good: 'good', bad: 'bad' },
    models: [fake({ reply: ({ prompt, testCase }) => pairs[Number(testCase!.id)].input[prompt!] })],
    cases: pairs.map(({ input, expected }, at) => ({ id: String(at), input: { question: input.question }, expected })),
    trials: 1,
  }
  const body = ({ pairwise }) =>
    pairwise('p', { model: judgeModel(), criteria: judge.agreesWithReference, against: 'good' })
  const { summary } = await project.run([['nq301', config, body]], { PROMPTBENCH_CONCURRENCY: '5' })
  const choices = project
    .journal()
    .flatMap(({ type, inOrder, swapped }) => (type === 'pair' ? [[inOrder, swapped]] : []))
  console.log(
    'pairwise, where a is the accepted answer',
    JSON.stringify({ requests: summary!.spending.judge.sent, choices }),
  )
  expect(choices).toHaveLength(pairs.length)
})
