import { render } from 'preact'
import type { ReportData } from '../data.js'
import { App } from './app.js'

const report = JSON.parse(document.getElementById('data')!.textContent) as ReportData
render(<App report={report} />, document.getElementById('report')!)
