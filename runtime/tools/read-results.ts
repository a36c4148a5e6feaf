// The result of OpenCode 1.x's `read`. Plugins parse its text, to tag the lines or to find the file's path.

import { defined, type Fields } from "../util/plain.ts"

const PREVIEW_LINES = 20

/** The part of a file or folder that was read. `total` is unknown where a host does not say how much is left. */
export interface Page {
  /** Absolute. */
  path: string
  first: number
  last: number
  hasMore: boolean
  total?: number
}

/** `lines` are numbered as `1: text`. `isCapped` says that the page ended at 50 KB, before its number of lines. */
export function formatFile({ path, first, last, hasMore, total }: Page, lines: string, isCapped = false): string {
  const onward = `Use offset=${last + 1} to continue.`
  let footer = `End of file - total ${last} lines`
  if (isCapped) footer = `Output capped at 50 KB. Showing lines ${first}-${last}. ${onward}`
  else if (hasMore) footer = `Showing lines ${first}-${last}${total ? ` of ${total}` : ""}. ${onward}`
  return `<path>${path}</path>\n<type>file</type>\n<content>\n${lines}\n\n(${footer})\n</content>`
}

/** A folder's entry ends in a slash. */
export function formatFolder({ path, last, hasMore, total }: Page, entries: string[]): string {
  const shown = `Showing ${entries.length}${total ? ` of ${total}` : ""} entries`
  const footer = hasMore ? `${shown}. Use 'offset' parameter to read beyond entry ${last + 1}` : `${last} entries`
  const sorted = [...entries].sort((one, other) => one.localeCompare(other))
  return `<path>${path}</path>\n<type>directory</type>\n<entries>\n${sorted.join("\n")}\n\n(${footer})\n</entries>`
}

const HEADER = /<path>(.*)<\/path>\n<type>(file|directory)<\/type>\n<(content|entries)>\n/

/** The metadata that goes with such a text. It is read from the text, so it holds nothing that a plugin has removed. */
export function describeRead(output: string, first: number, truncated: boolean): Fields {
  const header = HEADER.exec(output)
  const end = header ? output.indexOf(`)\n</${header[3]}>`, header.index) : -1
  const footerStart = end < 0 ? -1 : output.lastIndexOf("\n\n(", end)
  if (!header || footerStart < 0) return { preview: takePreview(output), truncated, loaded: [] }

  const [{ length }, path, type] = header
  const body = output.slice(header.index + length, footerStart)
  const footer = output.slice(footerStart + 3, end)
  const readNumber = (pattern: RegExp): number | undefined => {
    const digits = pattern.exec(footer)?.[1]
    return digits === undefined ? undefined : Number(digits)
  }
  if (type === "directory") {
    const totalEntries = readNumber(/(?:^|of )(\d+) entries/)
    const display = defined({
      type,
      path,
      entries: body ? body.split("\n") : [],
      offset: first,
      totalEntries,
      truncated,
    })
    return { preview: takePreview(body), truncated, loaded: [], display }
  }
  const text = body.replace(/(^|\n)\d+: /g, "$1")
  const lineEnd = readNumber(/(?:lines \d+-|total )(\d+)/)
  // At the cap, OpenCode stops counting with the first line that it leaves out.
  const totalLines = readNumber(/(?:of |total |offset=(?<=capped.*))(\d+)/)
  const display = { type, path, text, lineStart: first, lineEnd, totalLines, truncated }
  return { preview: takePreview(text), truncated, loaded: [], display }
}

function takePreview(text: string): string {
  return text.slice(0, skipLines(text, 0, PREVIEW_LINES))
}

/** Where the last of these lines ends. */
export function skipLines(text: string, start: number, lines: number): number {
  let end = start - 1
  for (let line = 0; line < lines; line++) {
    end = text.indexOf("\n", end + 1)
    if (end < 0) return text.length
  }
  return Math.max(start, end)
}
