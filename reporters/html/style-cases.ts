export const CASE_STYLE = `
dialog {
  width: min(1560px, 100% - 48px); max-width: none; max-height: calc(100% - 48px); margin: 24px auto auto; padding: 0;
  color: inherit; background: var(--page); border: 1px solid var(--line); border-radius: 12px; overflow: hidden;
}
dialog[open] { display: flex; flex-direction: column }
dialog::backdrop { background: rgb(12 13 15 / 55%) }
html:has(dialog[open]) { overflow: hidden }
dialog > header { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 12px; padding: 14px 24px; border-bottom: 1px solid var(--line); font-size: 13px }
dialog > header > div { display: flex; flex: 1 1 260px; min-width: 0; flex-wrap: wrap; align-items: center; gap: 4px 6px; max-height: 25vh; overflow-y: auto }
dialog h2 { min-width: 0; margin-right: 8px }
dialog .field span { display: none }
dialog > header > button { margin-left: auto }
.case { padding: 16px 24px 28px; overflow-y: auto }
.asked { display: grid; gap: 12px; grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr)); margin-bottom: 24px }
.text { min-width: 0 }
.text h4 { margin-bottom: 4px }
.text pre { max-height: 360px; overflow-y: auto; padding: 10px 12px; background: var(--well); border-radius: 6px; unicode-bidi: plaintext }
.asked pre { max-height: 170px }
details > .text, .turns { margin-top: 8px }
.turns { display: grid; gap: 8px }
.answers { display: flex; flex-wrap: wrap; gap: 28px 12px }
.answers > section { flex: 1 1 calc(var(--trials) * 300px); min-width: 0 }
.answers h3 .quiet { margin: 0 4px; font-weight: 400 }
.answers details { margin-top: 0 }
.trials { display: grid; gap: 12px; grid-template-columns: repeat(auto-fit, minmax(min(230px, 100%), 1fr)); margin-top: 10px }
.trial { display: grid; grid: subgrid / minmax(0, 1fr); grid-row: span calc(var(--criteria) + 3); gap: 0; min-width: 0; padding: 12px; font-size: 12px; background: var(--card); border: 1px solid var(--line); border-radius: 8px }
.trial > .text, .trial > p { margin: 10px 0 6px }
.trial > .text pre { height: 100% }
.trial header { display: flex; align-items: center; gap: 6px }
.trial header .tile { width: 48px; margin-left: auto; line-height: 22px; font-weight: 600 }
.trial summary { font-size: 12px }
.trial footer { grid-row: -2; display: grid; gap: 6px; grid-template-columns: minmax(0, 1fr); align-content: start; padding-top: 8px }
.trial small { color: var(--quiet); font-size: 11px }
.results { display: grid; grid: subgrid / minmax(0, 1fr); grid-row: 3 / -2 }
.results li { display: grid; grid-template-columns: minmax(0, 1fr) auto; align-content: start; gap: 0 8px; padding: 4px 0 }
.results li + li { border-top: 1px solid var(--line) }
.results .met b { color: var(--quiet); font-weight: 400 }
.results .missed > :not(p) { color: var(--bad); font-weight: 600 }
.reason { grid-column: 1 / -1; max-height: 180px; overflow-y: auto; white-space: pre-wrap; color: var(--quiet) }
.missed .reason, .trial > .reason { color: var(--ink) }

@media (max-width: 760px) {
  dialog { width: 100%; height: 100%; max-height: none; margin: 0; border: 0; border-radius: 0 }
  dialog > header, .case { padding-inline: 16px }
}
`
