import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Command, JSON_FLAG, ROOT_FLAG } from '../command.js'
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

export const command: Command = {
  usage: 'init',
  summary: 'Add a config, an eval, prompts, a dataset and .env that run with no key',
  flags: { ...ROOT_FLAG, ...JSON_FLAG },
  run(invocation) {
    const root = rootOf(invocation)
    const read = (name: string): string => (existsSync(join(root, name)) ? readFileSync(join(root, name), 'utf8') : '')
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
    const ignored = read('.gitignore')
    const addsIgnore = !/^(\/|\*\*\/|\*)?\.env\*?\s*$/m.test(ignored)
    if (addsIgnore) appendFileSync(join(root, '.gitignore'), /[^\n]$/.test(ignored) ? '\n.env\n' : '.env\n')

    const created = missing.map(([name]) => name)
    const steps = [
      ...config.steps,
      'Run the evals with: npx promptbench run',
      'For a real model, put OPENAI_API_KEY in .env and change `models` in evals/triage.eval.ts.',
    ]
    printResult(invocation, { created, kept, appended: addsIgnore ? ['.gitignore'] : [], steps }, () =>
      [
        ...created.map((name) => `Created ${name}`),
        ...kept.map((name) => `Kept your ${name}`),
        ...(addsIgnore ? ['Added .env to .gitignore'] : []),
        '',
        ...steps,
      ].join('\n'),
    )
    return 0
  },
}
