import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { examplesIn } from '../support/docs.js'
import { repository } from '../support/project.js'

const sources = {
  'npm pack': (dir) =>
    `./${run(repository, 'npm', 'pack', '--silent', '--ignore-scripts', '--pack-destination', dir).trim()}`,
  'a git URL': () => `git+file://${repository}`,
}

function run(cwd, command, ...args) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(VITEST|npm_(package|lifecycle|config_local))|^NODE_ENV$/.test(name),
    ),
  )
  return execFileSync(command, args, { cwd, env: { ...env, NO_COLOR: '1' }, encoding: 'utf8', stdio: 'pipe' })
}

test.for(Object.entries(sources))(
  "installed into an empty project from %s, the README's first example runs",
  ([, source]) => {
    const dir = mkdtempSync(join(tmpdir(), 'promptbench-install-'))
    onTestFinished(() => rmSync(dir, { recursive: true, force: true }))
    const readme = readFileSync(join(repository, 'README.md'), 'utf8')
    const vitest = /npm install -D (vitest\S*)/.exec(readme)![1]

    run(dir, 'npm', 'init', '-y')
    run(dir, 'npm', 'install', '-D', vitest, source(dir))
    for (const [name, content] of examplesIn(readme)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true })
      writeFileSync(join(dir, name), content)
    }

    expect(run(dir, 'npx', 'vitest', 'run', '--project', 'evals')).toContain('terse wins')
    expect(run(dir, 'npx', 'promptbench', 'runs')).toContain('passed')
  },
)
