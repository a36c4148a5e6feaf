import { createHash } from "node:crypto"

export interface Line {
  text: string
  /** "\n", "\r\n", or nothing on a last line. */
  end: string
}

export interface Edit {
  op: "replace" | "delete" | "insert_before" | "insert_after"
  from: string
  to?: string
  text?: string
}

/** Lines `start` up to `end` become `texts`. An insertion has `start === end`. */
export interface Splice {
  start: number
  end: number
  texts: string[]
}

const CONTEXT = 2
const MAX_SHOWN_LINES = 40
const MAX_SHOWN_CHARS = 2000

export function linesOf(source: string): Line[] {
  return (source.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line) => {
    const end = line.endsWith("\r\n") ? "\r\n" : line.endsWith("\n") ? "\n" : ""
    return { text: line.slice(0, line.length - end.length), end }
  })
}

/** `12#a3f9`. The hash covers the two neighbours as well, so that one `}` is not taken for another. */
export function tagOf(lines: Line[], index: number): string {
  const near = [index - 1, index, index + 1].map((at) => lines[at]?.text ?? "")
  return `${index + 1}#${createHash("sha1").update(near.join("\n")).digest("hex").slice(0, 4)}`
}

/** Puts tags in place of the line numbers in a read tool's text, wherever it shows what the file now holds. */
export function withTags(shown: string, lines: Line[]): string {
  return shown.replace(/^(\d+): \uFEFF?([^\n]*)/gm, (whole, number: string, text: string) => {
    const line = lines[Number(number) - 1]
    // Hosts cut a long line, and some keep its "\r".
    const head = (full: string): string => full.slice(0, 1000).trimEnd()
    return line && head(line.text) === head(text) ? `${tagOf(lines, Number(number) - 1)}: ${text}` : whole
  })
}

/** Checks every edit against the file before any is made. */
export function splicesOf(edits: Edit[], lines: Line[]): Splice[] {
  const splices = edits.map(({ op, from, to, text }): Splice => {
    const first = indexOf(from, lines)
    const last = to ? indexOf(to, lines) : first
    if (last < first) throw new Error(`The range ${from} to ${to} runs backwards.`)
    if (op === "delete") return { start: first, end: last + 1, texts: [] }
    if (text === undefined) throw new Error(`The ${op} at ${from} needs a text.`)
    const texts = text.replace(/\r?\n$/, "").split(/\r?\n/)
    if (texts.every((each) => /^\d+#[0-9a-f]{4}: /.test(each))) throw new Error("Leave the tags out of the text.")
    if (op === "replace") return { start: first, end: last + 1, texts }
    const at = op === "insert_before" ? first : last + 1
    return { start: at, end: at, texts }
  })
  splices.sort((one, other) => one.start - other.start || one.end - other.end)
  const clash = splices.find((splice, index) => splice.start < (splices[index - 1]?.end ?? 0))
  if (clash) throw new Error(`Two edits overlap at line ${clash.start + 1}. Make them one.`)
  return splices
}

/** The edited lines, and each changed place with its new tags. Untouched lines keep their own line ends. */
export function applySplices(lines: Line[], splices: Splice[]): { edited: Line[]; places: string } {
  const end = lines[0]?.end || "\n"
  const pieces: Line[][] = []
  const ranges: [number, number][] = []
  let [taken, length] = [0, 0]
  for (const splice of splices) {
    pieces.push(
      lines.slice(taken, splice.start),
      splice.texts.map((text) => ({ text, end })),
    )
    length += splice.start - taken
    ranges.push([length, length + splice.texts.length])
    length += splice.texts.length
    taken = splice.end
  }
  const edited = [...pieces, lines.slice(taken)].flat().map((line) => (line.end ? line : { ...line, end }))
  const last = edited.at(-1)
  if (last && !lines.at(-1)?.end) edited[edited.length - 1] = { ...last, end: "" }
  return { edited, places: ranges.map(([from, to]) => excerpt(edited, from, to)).join("\n...\n") }
}

/** A unified diff, for the host's permission prompt. */
export function diffOf(name: string, lines: Line[], splices: Splice[]): string {
  let shift = 0
  const hunks = splices.flatMap(({ start, end, texts }) => {
    const range = (from: number, count: number): string => `${count ? from + 1 : from},${count}`
    const head = `@@ -${range(start, end - start)} +${range(start + shift, texts.length)} @@`
    shift += texts.length - (end - start)
    return [head, ...lines.slice(start, end).map(({ text }) => `-${text}`), ...texts.map((text) => `+${text}`)]
  })
  return [`--- ${name}`, `+++ ${name}`, ...hunks, ""].join("\n")
}

function indexOf(tag: string, lines: Line[]): number {
  const [exact, number] = /^(\d+)#[0-9a-f]{4}/.exec(tag.trim()) ?? []
  if (!exact) throw new Error(`"${tag}" is not a line tag. Read the file and copy a tag such as 12#a3f9.`)
  const index = Number(number) - 1
  if (lines[index] && tagOf(lines, index) === exact) return index
  const now = excerpt(lines, Math.min(index, lines.length), index + 1)
  throw new Error(`The file has changed around ${exact}, so nothing was edited. That place now reads:\n${now}`)
}

function excerpt(lines: Line[], from: number, to: number): string {
  const start = Math.max(0, from - CONTEXT)
  const shown = lines.slice(start, Math.min(to + CONTEXT, start + MAX_SHOWN_LINES))
  return shown.map(({ text }, at) => `${tagOf(lines, start + at)}: ${text.slice(0, MAX_SHOWN_CHARS)}`).join("\n")
}
