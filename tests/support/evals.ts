export const IMPORTS = `import { dataset, describePrompt, expect, fake, file, folder, gate, openai, replay, trial } from 'vitest-promptbench'\n`

/** Source for `count` cases with ids c0, c1, … and the input `{ n }`. */
export const cases = (count) => `Array.from({ length: ${count} }, (_, n) => ({ id: 'c' + n, input: { n } }))`

/** Source for one eval whose parts are source too. By default it passes when the reply says "ok". */
export function evalSource({
  name = 'demo',
  prompts = `{ a: 'A {{ n }}' }`,
  models = `['m']`,
  count = 2,
  trials = 1,
  more = '',
  body = `trial('ok', ({ reply }) => expect(reply.text).toContain('ok'))`,
} = {}) {
  return `describePrompt('${name}', { prompts: ${prompts}, models: ${models}, cases: ${cases(count)}, trials: ${trials}, ${more} }, () => {\n${body}\n})\n`
}

export const evalFile = (parts?: Parameters<typeof evalSource>[0]) => IMPORTS + evalSource(parts)

/** 2 models × 6 prompts × 20 cases × 5 trials. */
export const FULL_SIZE = {
  prompts: `Object.fromEntries([...'abcdef'].map((name) => [name, name + ' {{ n }}']))`,
  models: `['m1', 'm2']`,
  count: 20,
  trials: 5,
}

export const totals = (summary) =>
  summary.evals
    .flatMap(({ cells }) => cells)
    .reduce(
      (sum, { trials }) => ({
        scored: sum.scored + trials.scored,
        errors: sum.errors + trials.errors,
        pending: sum.pending + trials.pending,
      }),
      {
        scored: 0,
        errors: 0,
        pending: 0,
      },
    )
