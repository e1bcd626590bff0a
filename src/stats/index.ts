export { compare } from './compare.js'
export { interval } from './interval.js'
export type { Interval, Matrix } from './matrix.js'
export { regression } from './regression.js'
