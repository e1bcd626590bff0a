export const CASE_STYLE = `
dialog {
  width: min(1280px, 100% - 48px); max-width: none; max-height: calc(100% - 48px); margin: 24px auto auto; padding: 0;
  color: inherit; background: var(--page); border: 1px solid var(--line); border-radius: 12px; overflow: hidden;
}
dialog[open] { display: flex; flex-direction: column }
dialog::backdrop { background: rgb(12 13 15 / 55%) }
html:has(dialog[open]) { overflow: hidden }
dialog > header { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 12px; padding: 14px 24px; border-bottom: 1px solid var(--line); font-size: 13px }
dialog > header > div { display: flex; flex: 1 1 260px; min-width: 0; flex-wrap: wrap; align-items: center; gap: 4px 6px; max-height: 25vh; overflow-y: auto }
dialog h2 { min-width: 0; margin-right: 8px }
dialog > header > button { margin-left: auto }
.case { padding: 16px 24px 28px; overflow-y: auto }
.asked { display: grid; gap: 12px; grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr)); margin-bottom: 24px }
.text { min-width: 0 }
.text h4 { margin-bottom: 4px }
.text pre { max-height: 360px; overflow-y: auto; padding: 10px 12px; background: var(--well); border-radius: 6px; unicode-bidi: plaintext }
.files { display: flex; flex-wrap: wrap; align-items: flex-start; gap: 8px; min-width: 0; overflow-wrap: anywhere }
.files img { display: block; max-width: 100%; max-height: 260px; border-radius: 6px; background: #fff; outline: 1px solid var(--well) }
.asked pre { max-height: 170px }
details > .text, .turns { margin-top: 8px }
.turns { display: grid; gap: 8px }
.case > details { margin: -12px 0 20px }
.case > details > p { margin: 4px 0 8px }
.case .diff { max-height: 240px; padding: 10px 12px }
.answers { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); gap: 28px 20px }
.answers .field { display: grid }
.answers select { max-width: 100%; font-weight: 600 }
.marks { min-height: 20px; margin-top: 8px; font-size: 13px }
.marks > .tag { float: right; margin-left: 4px }
.marks details { margin-top: 0 }
.trial { margin-top: 10px; padding: 12px; font-size: 12px; background: var(--card); border: 1px solid var(--line); border-radius: 8px }
.trial > .text, .trial > p { margin: 10px 0 6px }
.trial details { margin-top: 4px }
.trial header { display: flex; align-items: center; gap: 6px }
.trial header .tile { width: 48px; margin-left: auto; line-height: 22px; font-weight: 600 }
.trial summary { font-size: 12px }
.trial footer { display: grid; gap: 6px; grid-template-columns: minmax(0, 1fr); padding-top: 4px }
.trial small { color: var(--quiet); font-size: 11px }
.results li { display: grid; grid-template-columns: minmax(0, 1fr) auto; align-content: start; gap: 0 8px; padding: 4px 0 }
.results li + li { border-top: 1px solid var(--line) }
.results .met b { color: var(--quiet); font-weight: 400 }
.results .missed > :not(p) { color: var(--bad); font-weight: 600 }
.reason { grid-column: 1 / -1; max-height: 180px; overflow-y: auto; white-space: pre-wrap; color: var(--quiet) }
.missed .reason, .trial > .reason { color: var(--ink) }

.scroller.cases { --names: clamp(148px, min(100vw, 1184px) - 100px - var(--columns) * 66px, min(760px, 58vw)) }
.cases .heat td { width: 120px; min-width: 56px }
.cases tbody th { padding-block: 3px; border-top: 1px solid var(--line) }
.cases .tile { line-height: 38px }
.position { position: sticky; bottom: 0; z-index: 2; padding: 6px 0; font-size: 12px; font-weight: 600; background: var(--page); visibility: hidden }
.cases:has(:focus-visible) + .position { visibility: visible }
.case-grid .more { margin-top: 0 }
.case-label { width: calc(var(--names) - 12px) }
.case-label p { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; line-height: 17px }
.case-label .name { font-weight: 550 }
.case-label .input { font-size: 12px }
.case-label .why { font-size: 12px; color: var(--quiet) }
.confusion { margin: 4px 0 22px }
.confusion h4 { margin-bottom: 8px; font-weight: 400 }
.confusion .scroller { --names: clamp(120px, 14vw, 200px) }
.confusion .heat td { min-width: 48px }
.confusion .right { --heat: color-mix(in srgb, var(--accent) 35%, var(--well)) }
.confusion .none { background: none; color: var(--quiet) }
.confusion .rate { text-align: center; color: var(--quiet); font-size: 12px }
.confusion [aria-pressed=true] { box-shadow: inset 0 0 0 2px var(--ink); font-weight: 700 }
.chip { min-height: 22px; padding: 0 8px; color: var(--accent); border-color: currentColor; border-radius: 99px }

.causes li { display: grid; grid-template-columns: 64px minmax(0, 1fr); gap: 16px; padding: 10px 0; font-size: 13px; border-top: 1px solid var(--line) }
.causes i { display: block; height: 4px; min-width: 2px; margin-top: 4px; border-radius: 2px; background: var(--heat) }
.links { display: flex; flex-wrap: wrap; gap: 0 14px; font-size: 12px }
.falls { margin-top: 16px; padding: 0; list-style: none; font-size: 13px }
.falls li { padding: 8px 0; border-top: 1px solid var(--line) }
.falls li > p { display: flex; align-items: center; gap: 10px; white-space: nowrap }
.falls li > p > :is(a, .quiet) { overflow: hidden; text-overflow: ellipsis }
.falls li > p > .quiet { flex: 1 1 0 }
.falls .asked { margin: 8px 0 4px }
.falls .reason { margin-top: 4px; font-size: 12px }

@media (max-width: 760px) {
  .answers { grid-auto-flow: row }
  .causes li { grid-template-columns: 52px minmax(0, 1fr); gap: 10px }
  .case-label .why { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; white-space: normal; font-size: 11px; line-height: 14px }
  .case-label .input { display: block; overflow: hidden; text-overflow: ellipsis }
  dialog { width: 100%; height: 100%; max-height: none; margin: 0; border: 0; border-radius: 0 }
  dialog > header, .case { padding-inline: 16px }
}
`
