import { crc32, deflateSync } from 'node:zlib'

function chunk(type: string, data: Buffer) {
  const body = Buffer.concat([Buffer.from(type), data])
  const whole = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)])
  whole.writeUInt32BE(data.length)
  whole.writeUInt32BE(crc32(body), whole.length - 4)
  return whole
}

/** A PNG of one colour, which a browser can show. */
export function png(rgb: number[], width = 3, height = 2) {
  const head = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 3, 0, 0, 0])
  head.writeUInt32BE(width)
  head.writeUInt32BE(height, 4)
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1A\n', 'latin1'),
    chunk('IHDR', head),
    chunk('PLTE', Buffer.from(rgb)),
    chunk('IDAT', deflateSync(Buffer.alloc((width + 1) * height))),
    chunk('IEND', Buffer.alloc(0)),
  ])
}

export const RED = png([255, 0, 0])
export const GREEN = png([0, 255, 0])
export const BLUE = png([0, 0, 255])

/** As much of a PDF as tells its pages. */
export const pdf = (pages = 1) =>
  Buffer.from(`%PDF-1.4\n1 0 obj <</Type /Pages>> endobj\n${'2 0 obj <</Type /Page>> endobj\n'.repeat(pages)}%%EOF`)

export const base64 = (bytes: Buffer) => bytes.toString('base64')

/** The colours of the pictures in a request, in order. */
export function coloursIn({ raw }: { raw: string }) {
  return Object.entries({ red: RED, green: GREEN, blue: BLUE })
    .map(([name, bytes]) => ({ name, at: raw.indexOf(base64(bytes)) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at)
    .map(({ name }) => name)
    .join(' ')
}
