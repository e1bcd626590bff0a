// No language model is involved. Like a real judge it has only the request, and it counts the reply's figures that the
// case lacks. It cannot do sums or read a claim, so its verdicts show how the tool works and nothing more.
import { fake } from 'vitest-promptbench'

/** PROMPTBENCH_JUDGE_MODEL=gpt-5.6-terra replaces it with a model from models.yaml. */
export const simulatedJudge = fake({ id: 'simulated-judge', reply: ({ text }) => JSON.stringify(rule(text)) })

function rule(request: string): { reasoning: string; verdict: 'pass' | 'partial' | 'fail' } {
  const explanation = /"explanation":\s*"([^"]*)/.exec(section(request, 'reply'))?.[1]
  if (explanation === undefined) return { reasoning: 'The reply explains nothing.', verdict: 'fail' }
  const known = new Set(figuresIn(section(request, 'case')))
  const others = [...new Set(figuresIn(explanation))].filter((figure) => !known.has(figure))
  if (others.length === 0) return { reasoning: 'Every figure in the reply is in the case.', verdict: 'pass' }
  return {
    reasoning: `The case does not state ${others.join(' or ')}.`,
    verdict: others.length > 1 ? 'fail' : 'partial',
  }
}

function section(request: string, name: string): string {
  return new RegExp(`<(${name}-\\w+)>(.*)</\\1>`, 's').exec(request)?.[2] ?? ''
}

function figuresIn(text: string): number[] {
  return (text.match(/\d+(?:\.\d+)?/g) ?? []).map(Number)
}
