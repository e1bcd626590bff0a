import { execSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createProject, repository } from '../support/project.js'

const page = readFileSync(join(repository, 'docs/walkthrough.md'), 'utf8')
const flat = (text: string) => text.replace(/\s+/g, ' ').trim()

/** The page's `sh` blocks are run, its `diff` blocks applied, and its `text` blocks found in the latest output. */
test('the walkthrough works in an empty CommonJS project, and prints what it shows', async () => {
  const project = createProject({ 'package.json': '{}', 'vitest.config.ts': null, '.gitignore': null })
  const shell = (line: string) =>
    execSync(line, { cwd: project.dir, env: { PATH: process.env.PATH, HOME: project.dir }, encoding: 'utf8' })
  shell('git init -q -b main && git config user.name Test && git config user.email test@example.com')
  let printed = ''

  async function run(line: string) {
    const [, args, code = 0] = /^npx promptbench (.*?)(?: +# exits with (\d))?$/.exec(line) ?? []
    if (!args) return void shell(line)
    const result = await project.command(args.split(' '))
    expect(result.code, `${line}\n${result.output}`).toBe(Number(code))
    printed = result.flat
  }

  function edit([header, ...lines]: string[]) {
    const file = header.replace('--- ', '')
    const side = (sign: string) => lines.flatMap((line) => (line.startsWith(sign) ? `${line.slice(1)}\n` : [])).join('')
    expect(project.read(file)).toContain(side('-'))
    project.write(file, project.read(file).replace(side('-'), side('+')))
  }

  function check(shown: string) {
    let rest = printed
    for (const passage of shown.split('…').map(flat)) {
      expect(rest).toContain(passage)
      rest = rest.slice(rest.indexOf(passage) + passage.length)
    }
  }

  for (const [, kind, block] of page.matchAll(/^```(\w*)\n(.*?)\n```$/gms)) {
    expect(['sh', 'diff', 'text']).toContain(kind)
    if (kind === 'sh') for (const line of block.split('\n')) await run(line)
    if (kind === 'diff') edit(block.split('\n'))
    if (kind === 'text') check(block)
  }

  expect(project.read('.env')).toContain('OPENAI_API_KEY=')
  // Neither the key, the runs nor the packages. Vitest 5 writes to .local in the home folder, which is the project here.
  expect(shell('git ls-files -- ":!.local"').trim().split('\n')).toEqual([
    '.github/workflows/evals.yml',
    '.gitignore',
    'datasets/triage.jsonl',
    'evals/__baselines__/triage.json',
    'evals/triage.eval.ts',
    'package.json',
    'prompts/triage/guided.md',
    'vitest.config.mts',
  ])
  // The workflow posts this file as its comment.
  expect(project.read(join(project.runDir(), 'report.short.md'))).toContain('<del>- account: signing in')
})
