import type { VNode } from 'preact'
import type { SearchSummary } from '../../../src/analysis/held-out/summary.js'
import { visible } from './parts.js'
import { Diff } from './prompt-diff.js'

/** What `improve` or `shrink` came to. */
export function SearchCard({ search }: { search: SearchSummary }): VNode {
  const { command, prompt, outcome, verdict, notes, original, variant } = search
  return (
    <article class={outcome === 'proven' ? 'verdict won' : 'verdict'}>
      <span class="quiet">
        {command} <bdi>{prompt}</bdi>
      </span>
      <h2>{visible(verdict)}</h2>
      {notes.map((note) => (
        <p class="remark quiet">{visible(note)}</p>
      ))}
      {variant !== null && (
        <div class="remark">
          <Diff before={original} after={variant} isBrief />
        </div>
      )}
      <p class="remark quiet">The rest of this page is about the original prompt, on the search’s cases too.</p>
    </article>
  )
}
