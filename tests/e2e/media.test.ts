import { expect, test } from 'vitest'
import { IMPORTS } from '../support/evals.js'
import { BLUE, coloursIn, GREEN, RED } from '../support/pictures.js'
import { createProject, until } from '../support/project.js'
import { startServer } from '../support/server.js'

test('watch mode holds a conversation again when its picture is saved, and no other', async () => {
  const server = await startServer()
  const project = createProject({
    'data/a.png': RED,
    'data/b.png': GREEN,
    'data/cases.csv': 'id,scan,turns\na,a.png,Sure?\nb,b.png,Sure?\n',
    'evals/a.eval.ts': `${IMPORTS}
      describePrompt('look', {
        prompts: { a: 'Colour? {% media scan %}' }, models: ['m'], cases: dataset('../data/cases.csv'),
        conversation: { turns: 'turns' }, trials: 1,
      }, () => trial('whole', ({ reply }) => expect(reply.transcript).toHaveLength(4)))`,
  })
  const { seen } = project.startVitest(['watch', '--project', 'evals'], server.env)
  const rounds = () => seen.output.match(/(Waiting|Watching) for file changes/g)?.length ?? 0
  await until(() => rounds() === 1)
  expect(server.requests.map(coloursIn).sort(), seen.output).toEqual(['green', 'green', 'red', 'red'])

  project.write('data/a.png', BLUE)
  await until(() => rounds() > 1)
  expect(server.requests.slice(4).map(coloursIn)).toEqual(['blue', 'blue'])
  expect(project.summary().evals[0].cells).toMatchObject([{ score: { mean: 1 } }])
})
