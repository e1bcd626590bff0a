export const percent = (share) => `${(100 * share).toFixed(1)}%`
export const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`)

export function printHead(titles) {
  console.log()
  printRow(titles)
  console.log(`|${'---|'.repeat(titles.length)}`)
}
