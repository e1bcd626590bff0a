/** The whole files in a page: the code blocks whose first line is a comment that holds a path. */
export function examplesIn(markdown: string): [name: string, content: string][] {
  return [...markdown.matchAll(/^```(?:ts|yaml)\n(?:\/\/|#) ([\w./-]+\.\w+)[^\n]*\n(.*?)^```/gms)].map(
    ([, name, content]) => [name, content],
  )
}
