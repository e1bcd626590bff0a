export const CHART_STYLE = `
table { border-collapse: collapse; font-size: 13px }
th { font-weight: 400; text-align: left }
.number, .value, .range, .extra, .tile, .results b, svg { font-variant-numeric: tabular-nums }
.head > * { color: var(--quiet); font-size: 12px; vertical-align: bottom; border-bottom: 1px solid var(--line) }
tbody + tbody .head > *, table + table .head > * { padding-top: 24px }

.data { width: 100% }
.data tr > * { padding-right: 20px; padding-bottom: 5px }
.data tr:not(.head) > * { padding-top: 5px }
.data tr > :last-child { padding-right: 4px }
.data tr > :first-child { min-width: 150px; max-width: 340px }
.data .number { text-align: right; white-space: nowrap }
.data tr:not(.head):hover, .forest tr:not(.head):hover { background: var(--well) }
.ranking { display: grid; grid: auto auto / auto-flow minmax(min-content, max-content); justify-content: start; gap: 6px 8px; font-size: 13px }
.ranking ol { padding: 0; list-style-position: inside; min-width: 128px; white-space: nowrap }
.ranking li { margin: 2px 0; padding: 0 10px; height: 28px; line-height: 28px; background: var(--well); border-radius: 4px }
.ranking li::marker { color: var(--quiet); font-size: 11px }
.ranking svg { width: clamp(32px, 10vw, 140px); height: calc(var(--places) * 30px); margin-top: 1px }
.ranking path { fill: none; stroke: var(--line); stroke-width: 1.5px; vector-effect: non-scaling-stroke }
.ranking .moved { stroke: var(--quiet) }

.forest { width: 100%; table-layout: fixed }
.forest tr > * { padding-block: 0 }
.forest .head > * { padding-bottom: 5px }
.forest tbody + tbody .head > * { padding-top: 24px }
.forest .name { width: 27% }
.forest .value { width: 76px; text-align: right }
.forest td.value { font-weight: 600 }
.forest .range { width: 140px; text-align: right; color: var(--quiet); white-space: nowrap }
.forest .extra { width: 68px; text-align: right; color: var(--quiet) }
.forest .finding { width: 124px; padding-left: 20px; color: var(--quiet) }
.finding strong { color: var(--ink); font-weight: 500 }
.finding .tag { margin-right: 4px }
.plot { padding-inline: 20px }
.plot div { position: relative; height: 30px; color: var(--tone, var(--ink)); forced-color-adjust: none }
.head .plot div { height: 18px; color: var(--quiet); font-size: 11px }
.plot div > * { position: absolute }
.plot span { transform: translateX(-50%); white-space: nowrap }
.faint .plot div { color: var(--quiet) }
.rule { height: 100%; border-left: 1px solid var(--line) }
.rule.zero { border-color: var(--quiet) }
.bar { top: 14px; border-top: 2px solid; border-radius: 1px }
.dot { top: 10px; width: 10px; height: 10px; margin-left: -5px; border: 2px solid; border-radius: 50%; background: currentColor }
.faint .dot { background: var(--page) }
.forest .strong .name { font-weight: 600 }

.legend { display: flex; flex-wrap: wrap; gap: 4px 22px; margin-bottom: 12px; font-size: 12px; color: var(--quiet) }
.legend li { display: flex; align-items: center; gap: 6px }
.legend b, .legend [role=status] { color: var(--ink); font-weight: 600 }
.ramp { width: 64px; height: 8px; border-radius: 2px; background: linear-gradient(90deg in oklab, var(--heat), var(--well)) }
.charts { display: grid; gap: 24px 32px; grid-template-columns: repeat(auto-fit, minmax(min(400px, 100%), 1fr)) }
.scatter { min-width: 0; max-width: 760px; height: 360px; overflow: hidden }
.scatter text { fill: var(--quiet); font-size: 11px }
.scatter .label { paint-order: stroke; stroke: var(--page); stroke-width: 3px; stroke-linejoin: round }
.scatter .label.strong { fill: var(--ink); font-weight: 550 }
.leader { stroke: var(--quiet); stroke-width: .6px }
.grid { stroke: var(--line) }
.frontier { fill: none; stroke: var(--quiet); stroke-dasharray: 3 3 }
.shape { fill: var(--page); stroke: currentColor; stroke-width: 1.5px }
.shape.filled { fill: currentColor }
.series-0 { color: var(--accent) }
.series-1 { color: light-dark(#c96a00, #f0a840) }
.series-2 { color: var(--ink) }
.series-3 { color: light-dark(#b0508c, #e79ac8) }

.scroller { --names: clamp(148px, 30vw, 230px); scroll-padding-left: calc(var(--names) + 4px) }
.heat { border-collapse: separate; border-spacing: 0; margin-bottom: 3px }
.heat td { padding: 1px; width: 78px; min-width: 62px }
.heat thead th { padding: 0 2px 5px; font-size: 11px; line-height: 1.25; color: var(--quiet); text-align: center; vertical-align: bottom; max-width: 130px }
.heat thead .group { max-width: none; padding-bottom: 8px; text-align: left }
.heat .group .model { display: inline-block; position: sticky; left: var(--names); max-width: calc(100vw - var(--names) - 36px) }
.heat tbody th, .heat .corner {
  position: sticky; left: 0; z-index: 1; background: var(--page); text-align: left;
  width: var(--names); min-width: var(--names); max-width: var(--names); padding-right: 12px; line-height: 1.25;
}
.heat thead .corner { padding-left: 1px }
.heat small { color: var(--quiet); font-size: 11px }
.heat .apart, .heat thead .apart { border-left: 14px solid transparent; box-sizing: content-box }
[role=grid] tbody th { cursor: pointer }
.tile {
  position: relative; display: block; width: 100%; min-height: 0; padding: 0; border: 0; border-radius: 3px;
  font-size: 12px; line-height: 28px; text-align: center;
  background: color-mix(in oklab, var(--heat) var(--loss), var(--well));
}
button.tile:hover { box-shadow: inset 0 0 0 1.5px var(--ink) }
button.tile:focus-visible { outline-offset: -2px }
.tile b { position: absolute; top: 0; font-weight: 500 }
.tile .before { left: 5px; font-size: 8px }
.tile .after { right: 5px; font-weight: 400; opacity: .6 }
.tile .after.erred { font-weight: 700; opacity: 1 }
.tile.unmatched:not(:focus-visible, :hover) { opacity: .25 }

.diff { max-height: 560px; overflow: auto; padding: 16px 20px; background: var(--card); border: 1px solid var(--line); border-radius: 8px; line-height: 1.7 }
del, ins { color: var(--tone); background: color-mix(in srgb, var(--tone) 11%, transparent); border-radius: 2px; text-decoration-thickness: 1px }
del + ins { margin-left: 2px }
del { --tone: var(--bad) }
ins { --tone: var(--accent); text-underline-offset: 3px }

@media (max-width: 900px) {
  .forest, .forest tbody { display: block }
  .forest tr { display: flex; flex-wrap: wrap; align-items: baseline; padding: 7px 0 5px; border-bottom: 1px solid var(--line) }
  .forest tbody + tbody { margin-top: 20px }
  .forest tbody + tbody .head > *, .forest .head > * { padding-block: 0; border: 0 }
  .forest .head { border-color: var(--quiet) }
  .forest .head .name { flex-basis: 100% }
  .forest .head :is(.value, .range) { position: absolute; clip-path: inset(50%) }
  .forest .head .plot { margin-top: 6px }
  .forest .name { flex: 1 1 0; min-width: 0 }
  .forest .value { width: 64px }
  .forest .range { width: 122px; font-size: 12px }
  .forest .extra { display: none }
  .forest .plot { order: 1; width: calc(100% - 112px); padding-inline: 14px; align-self: center }
  .forest .finding { order: 2; width: 112px; padding: 0; text-align: right; font-size: 12px }
  .plot div { height: 20px }
  .bar { top: 9px }
  .dot { top: 5px }
}
`
