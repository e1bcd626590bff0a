import type { Command } from '../command.js'
import { runSearch, searchFlags } from '../search/run-search.js'
import { STUDY_OPTIONS } from '../study.js'

export const command: Command = {
  usage: 'improve <eval> <prompt>',
  summary: 'Look for a better prompt, and test it on cases that the search never saw',
  flags: {
    proposer: {
      placeholder: 'model',
      help: 'Reads the failures and proposes edits. Without it, only examples are tried',
    },
    ...searchFlags('improve'),
  },
  options: STUDY_OPTIONS.filter((name) => name !== 'margin'),
  run: (invocation) =>
    runSearch(invocation, { command: 'improve', proposer: invocation.flags.proposer as string | undefined }),
}
