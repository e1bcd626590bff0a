import type { Section } from '../view/breakdown.js'
import type { Figure } from '../view/tables.js'
import type { Page } from './page.js'
import { printGrid } from './table.js'

export function printSections(page: Page, sections: readonly Section[]): void {
  for (const { title, figures } of sections) {
    page.heading({ text: title, tone: 'bold' })
    for (const figure of figures) printFigure(page, figure)
  }
}

export function printFigure(page: Page, { title, caption, table }: Figure): void {
  page.heading({ text: title, tone: 'cyan' }, caption)
  printGrid(page, table)
}
