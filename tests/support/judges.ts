export const JUDGE_IMPORTS = `import { describePrompt, expect, fake, gate, judge, openai, pairwise, trial } from 'vitest-promptbench'\n`

export const ruling = (verdict, reasoning = 'Because.') => JSON.stringify({ reasoning, verdict })

/** Source for a model on a test server, with a key of its own. */
export const served = (id, { url }, more = {}) =>
  `openai('${id}', ${JSON.stringify({ baseURL: url, apiKey: `key-of-${id}`, ...more })})`

/** A section of a judge's request, found as the judge is told to find it. */
export function section(text, name) {
  const mark = /The mark is (\w+)\./.exec(text)?.[1]
  return new RegExp(`<${name}-${mark}>\\n(.*?)\\n</${name}-${mark}>`, 's').exec(text)?.[1] ?? ''
}
