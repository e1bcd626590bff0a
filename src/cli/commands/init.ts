import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Command, JSON_FLAG, ROOT_FLAG } from '../command.js'
import { WALKTHROUGH } from '../help.js'
import { printResult } from '../output.js'
import { rootOf } from '../project.js'
import { packageFile, vitestConfigFor } from '../starter-config.js'

/** From the project's root, with the package's file that each is a copy of. */
const STARTER = {
  'evals/triage.eval.ts': 'templates/init/eval.ts',
  'prompts/triage/plain.md': 'templates/init/plain.md',
  'prompts/triage/guided.md': 'templates/init/guided.md',
  'datasets/triage.jsonl': 'templates/init/cases.jsonl',
  '.env': '.env.example',
}

const NEXT_STEPS = [
  'Run the evals with: npx promptbench run',
  'For a real model, put OPENAI_API_KEY in .env and change `models` in evals/triage.eval.ts.',
  [
    '\nThen:',
    '  npx promptbench show double-charge     read the replies to one case',
    '  npx promptbench improve triage guided  look for a better prompt',
    '  npx promptbench shrink triage guided   look for a shorter one',
    '  npx promptbench run -u                 record a baseline that later edits must hold',
    '  npx promptbench import <file>          bring in a promptfoo config, or your logs',
    '  npx promptbench --help                 list every command',
  ].join('\n'),
  `\nFrom here to a gated pull request: ${WALKTHROUGH}`,
]

export const command: Command = {
  usage: 'init',
  summary: 'Add a config, an eval, prompts, a dataset and .env that run with no key',
  flags: { ...ROOT_FLAG, ...JSON_FLAG },
  run(invocation) {
    const root = rootOf(invocation)
    const config = vitestConfigFor(root)
    const files = { [config.name]: 'templates/init/config.ts', ...STARTER }

    const kept = Object.keys(files).filter((name) => existsSync(join(root, name)))
    const missing = Object.entries(files).filter(([name]) => !kept.includes(name))
    for (const [name, source] of missing) {
      mkdirSync(dirname(join(root, name)), { recursive: true })
      // The example's first line tells people to copy it, which this does for them.
      const text = packageFile(source).replace(/^# Copy to \.env, which/, '# This file')
      writeFileSync(join(root, name), text, { flag: 'wx', mode: name === '.env' ? 0o600 : 0o666 })
    }
    const ignored = ignoreInGit(root)

    const created = missing.map(([name]) => name)
    const steps = [...config.steps, ...NEXT_STEPS]
    printResult(
      invocation,
      { created, kept, appended: ignored.length > 0 ? ['.gitignore'] : [], steps: steps.map((step) => step.trim()) },
      () =>
        [
          ...created.map((name) => `Created ${name}`),
          ...kept.map((name) => `Kept your ${name}`),
          ...(ignored.length > 0 ? [`Added ${ignored.join(' and ')} to .gitignore`] : []),
          '',
          ...steps,
        ].join('\n'),
    )
    return 0
  },
}

/** Gives the lines that it added. A project with no `.gitignore` yet would also commit its packages. */
function ignoreInGit(root: string): string[] {
  const path = join(root, '.gitignore')
  const before = existsSync(path) ? readFileSync(path, 'utf8') : undefined
  if (/^(\/|\*\*\/|\*)?\.env\*?\s*$/m.test(before ?? '')) return []
  const lines = before === undefined ? ['node_modules', '.env'] : ['.env']
  appendFileSync(path, `${/[^\n]$/.test(before ?? '') ? '\n' : ''}${lines.join('\n')}\n`)
  return lines
}
