interface Point {
  x: number
  y: number
}

interface Box extends Point {
  width: number
  height: number
}

const CHARACTER_WIDTH = 6.2
const LINE_HEIGHT = 13
const GAP = 8

/**
 * The left end of each label's baseline, beside its point and clear of every point and earlier label.
 * `null` where there is no room: the point's tooltip still names it.
 */
export function placeLabels(points: (Point & { label: string })[], area: Box): (Point | null)[] {
  const taken: Box[] = points.map(({ x, y }) => ({ x: x - 5, y: y - 5, width: 10, height: 10 }))
  return points.map(({ x, y, label }) => {
    const width = label.length * CHARACTER_WIDTH
    const [right, centre, left] = [x + GAP, x - width / 2, x - GAP - width]
    const [above, level, below] = [y - 6 - LINE_HEIGHT, y - LINE_HEIGHT / 2, y + 6]
    const corners = [
      [right, level],
      [left, level],
      [centre, above],
      [centre, below],
      [x, above],
      [x, below],
      [x - width, above],
      [x - width, below],
    ] as const
    const box = corners
      .map(([x, y]) => ({ x, y, width, height: LINE_HEIGHT }))
      .find((one) => isInside(one, area) && !taken.some((other) => overlap(one, other)))
    if (!box) return null
    taken.push(box)
    return { x: box.x, y: box.y + LINE_HEIGHT - 3 }
  })
}

function isInside(box: Box, area: Box): boolean {
  return (
    box.x >= area.x &&
    box.y >= area.y &&
    box.x + box.width <= area.x + area.width &&
    box.y + box.height <= area.y + area.height
  )
}

function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}
