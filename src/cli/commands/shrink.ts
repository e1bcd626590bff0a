import type { Command } from '../command.js'
import { runSearch, searchFlags } from '../search/run-search.js'
import { STUDY_OPTIONS } from '../study.js'

export const command: Command = {
  usage: 'shrink <eval> <prompt>',
  summary: 'Cut what a prompt does not need, and test it on cases that the search never saw',
  flags: {
    keep: { placeholder: 'pattern', isRepeatable: true, help: 'Never cut a line with this text or regular expression' },
    ...searchFlags('shrink'),
  },
  options: STUDY_OPTIONS,
  run: (invocation) =>
    runSearch(invocation, { command: 'shrink', keep: (invocation.flags.keep as string | undefined)?.split('\n') }),
}
