const logFactorials = [0]

export function binomialChance(successes: number, tries: number, rate: number): number {
  const ways = logFactorial(tries) - logFactorial(successes) - logFactorial(tries - successes)
  return Math.exp(ways + successes * Math.log(rate) + (tries - successes) * Math.log(1 - rate))
}

/** The exact two-sided p of a split between wins and losses, were each a coin flip. Leave ties out. */
export function signTest(wins: number, losses: number): number {
  let tail = 0
  for (let count = 0; count <= Math.min(wins, losses); count++) tail += binomialChance(count, wins + losses, 0.5)
  return Math.min(1, Number((2 * tail).toPrecision(12)))
}

function logFactorial(n: number): number {
  for (let next = logFactorials.length; next <= n; next++) logFactorials.push(logFactorials[next - 1]! + Math.log(next))
  return logFactorials[n]!
}
