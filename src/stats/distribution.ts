/** A discrete distribution, with its values in ascending order. */
export interface Distribution {
  values: number[]
  chances: number[]
}

/** Sums that differ only by rounding, such as 0.1 + 0.2 and 0.3, are one value. */
const SAME = 1e-12

export const NOTHING: Distribution = { values: [], chances: [] }
export const ZERO: Distribution = { values: [0], chances: [1] }

/** `base`, mixed with `added` moved along by `shift` and weighted by `weight`. */
export function mix(base: Distribution, added: Distribution, shift: number, weight: number): Distribution {
  const values: number[] = []
  const chances: number[] = []
  let kept = 0
  for (let index = 0; index < added.values.length; index++) {
    const value = added.values[index]! + shift
    let chance = added.chances[index]! * weight
    for (; kept < base.values.length && base.values[kept]! <= value + SAME; kept++) {
      if (base.values[kept]! < value - SAME) {
        values.push(base.values[kept]!)
        chances.push(base.chances[kept]!)
      } else chance += base.chances[kept]!
    }
    values.push(value)
    chances.push(chance)
  }
  for (; kept < base.values.length; kept++) {
    values.push(base.values[kept]!)
    chances.push(base.chances[kept]!)
  }
  return { values, chances }
}

/** The distribution of the sum of two independent values. */
export function convolve(a: Distribution, b: Distribution): Distribution {
  const [long, short] = a.values.length >= b.values.length ? [a, b] : [b, a]
  return short.values.reduce((total, value, index) => mix(total, long, value, short.chances[index]!), NOTHING)
}

/** The distribution of `f` of a value, for an `f` that never decreases. */
export function transform(source: Distribution, f: (value: number) => number): Distribution {
  const values: number[] = []
  const chances: number[] = []
  for (let index = 0; index < source.values.length; index++) {
    const value = f(source.values[index]!)
    if (index > 0 && value - values[values.length - 1]! <= SAME) chances[chances.length - 1]! += source.chances[index]!
    else {
      values.push(value)
      chances.push(source.chances[index]!)
    }
  }
  return { values, chances }
}

export function negate({ values, chances }: Distribution): Distribution {
  return { values: values.map((value) => -value).reverse(), chances: chances.toReversed() }
}
