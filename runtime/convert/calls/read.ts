import { describeRead, formatFile, formatFolder, type Page, skipLines } from "../../tools/read-results.ts"
import { count } from "../../util/plain.ts"
import { type Ended, type Place, resolvePath, toTitle, type Viewer } from "./view.ts"

const HEADER = /^Read (file|directory) (.*), (?:(?:lines|entries) (\d+)-(\d+)|0 (?:lines|entries))(?:\n|$)/
const MORE = "\n[Output truncated. Continue reading with offset: "
/** The most lines that 2.x gives at once. */
const PAGE_LINES = 2000

export const read: Viewer = {
  show(call, place) {
    const { input, metadata } = call
    const output = toClassicText(call, place)
    const described = describeRead(output, count(input.offset) ?? 1, metadata.truncated === true)
    return { title: toTitle(place, input.filePath), output, metadata: { ...metadata, ...described } }
  },
}

/** The file or folder whose size OpenCode 1.x would state in this result, and 2.x does not. */
export function findUncounted(call: Ended, place: Place): { path: string; isFolder: boolean } | undefined {
  const found = call.metadata.truncated ? parse(call, place) : undefined
  return found?.page.hasMore && !found.isCapped ? { path: found.page.path, isFolder: found.isFolder } : undefined
}

function toClassicText(call: Ended, place: Place): string {
  const found = parse(call, place)
  if (!found) return call.text
  const { page, body, rest, isFolder, isCapped } = found
  if (isFolder) return formatFolder(page, body ? body.split("\n") : []) + rest
  return formatFile(page, body.includes("\r") ? body.replace(/\r(?=\n|$)/g, "") : body, isCapped) + rest
}

/** `rest` is what a 2.x plugin has added after the host's text. */
function parse({ text, input, notes }: Ended, place: Place) {
  const [header, kind, file, from = "1", to = "0"] = HEADER.exec(text) ?? []
  if (!header) return undefined
  const [first, last] = [Number(from), Number(to)]
  const size = last - first + 1
  const end = skipLines(text, header.length, size)
  const hasMore = text.startsWith(MORE, end)
  const page: Page = { path: resolvePath(place, file), first, last, hasMore, total: notes.total }
  const isFolder = kind === "directory"
  return {
    page,
    body: text.slice(header.length, end),
    rest: text.slice(hasMore ? text.indexOf("]", end) + 1 : end),
    isFolder,
    isCapped: hasMore && !isFolder && size < Math.min(count(input.limit) ?? PAGE_LINES, PAGE_LINES),
  }
}
