import type { VNode } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'

const THEME_KEY = 'promptbench-theme'

function jumpTo(id: string): void {
  const section = document.getElementById(id)!
  section.scrollIntoView()
  section.focus({ preventScroll: true })
}

export function TopBar({ sections }: { sections: { id: string; title: string }[] }): VNode {
  const [theme, setTheme] = useState(() => stored((storage) => storage.getItem(THEME_KEY)))
  useLayoutEffect(() => void (document.documentElement.style.colorScheme = theme ?? ''), [theme])
  const isDark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches
  const switchTheme = (): void => {
    const next = isDark ? 'light' : 'dark'
    setTheme(next)
    stored((storage) => storage.setItem(THEME_KEY, next))
  }
  return (
    <header class="top">
      <div>
        <span class="brand">promptbench</span>
        <nav aria-label="Sections">
          {sections.map(({ id, title }) => (
            <button onClick={() => jumpTo(id)}>{title}</button>
          ))}
        </nav>
        <button class="theme" aria-label="Dark theme" title="Dark theme" aria-pressed={isDark} onClick={switchTheme} />
      </div>
    </header>
  )
}

/** A sandboxed frame has no storage. The theme then lasts until a reload. */
function stored<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage)
  } catch {
    return undefined
  }
}
