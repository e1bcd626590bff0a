/** The z that a standard normal exceeds with chance `tail`, up to ½. Within 0.0005 (Abramowitz and Stegun, 26.2.23). */
export function upperZ(tail: number): number {
  const t = Math.sqrt(-2 * Math.log(tail))
  return t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
}
