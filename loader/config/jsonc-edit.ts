import { createScanner, type Node } from "jsonc-parser"

// jsonc-parser's own `modify` reformats the lines around an edit. Here nothing but the child's own span changes, and
// removing a child that was inserted gives back the same bytes.

/** Adds `child` (an array item, or `"key": value`) to a container, on its own line where its siblings have one. */
export function insertChild(text: string, container: Node, child: string, where: "first" | "last"): string {
  const children = container.children ?? []
  const last = where === "last" ? children.at(-1) : undefined
  const comma = last && findCommaAfter(text, last)
  const after = last ? (comma === undefined ? findEnd(last) : comma + 1) : container.offset + 1
  const needsComma = last && comma === undefined
  const tail = children.length && !needsComma ? "," : ""

  const lineEnd = findLineEnd(text, after)
  const sibling = last ?? children[0]
  const inserted =
    lineEnd === undefined
      ? splice(text, after, 0, last ? ` ${child}${tail}` : `${child}${tail && ", "}`)
      : splice(text, lineEnd, 0, `${detectEol(text)}${chooseIndent(text, container, sibling)}${child}${tail}`)
  return needsComma ? splice(inserted, findEnd(last), 0, ",") : inserted
}

/** Removes a child and one comma. Comments stay. */
export function removeChild(text: string, child: Node): string {
  const siblings = child.parent?.children ?? []
  const previous = siblings[siblings.indexOf(child) - 1]
  const comma = findCommaAfter(text, child)
  let rest = comma === undefined ? text : splice(text, comma, 1, "")

  const lineStart = rest.lastIndexOf("\n", child.offset)
  const isAlone = !rest.slice(lineStart + 1, child.offset).trim() && /^[ \t]*\r?\n/.test(rest.slice(findEnd(child)))
  let [start, end] = [child.offset, findEnd(child)]
  if (isAlone) start = rest[lineStart - 1] === "\r" ? lineStart - 1 : lineStart
  else if (previous && rest[start - 1] === " ") start--
  else if (!previous && comma !== undefined && rest[end] === " ") end++
  rest = splice(rest, start, end - start, "")

  const separator = comma === undefined && previous ? findCommaAfter(text, previous) : undefined
  return separator === undefined ? rest : splice(rest, separator, 1, "")
}

/** Removes a member whose value is an empty list. Comments between its brackets stay. */
export function removeEmptyList(text: string, list: Node): string {
  const member = list.parent as Node
  const comments = sliceNode(text, list).slice(1, -1).trim()
  if (!comments) return removeChild(text, member)
  const comma = findCommaAfter(text, member)
  const previous = member.parent?.children?.at(-2)
  const separator = comma === undefined && previous ? findCommaAfter(text, previous) : undefined
  const rest = replaceNode(comma === undefined ? text : splice(text, comma, 1, ""), member, comments + detectEol(text))
  return separator === undefined ? rest : splice(rest, separator, 1, "")
}

export function replaceNode(text: string, node: Node, replacement: string): string {
  return splice(text, node.offset, node.length, replacement)
}

export function sliceNode(text: string, node: Node): string {
  return text.slice(node.offset, findEnd(node))
}

export function detectEol(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n"
}

function findCommaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(findEnd(node))
  scanner.scan()
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined
}

/** Where the line ends, if only comments stand between `offset` and there. */
function findLineEnd(text: string, offset: number): number | undefined {
  const comments = /(?:[ \t]|\/\*(?:(?!\*\/).)*\*\/)*(?:\/\/.*)?(?=\r?\n)/y
  comments.lastIndex = offset
  return comments.test(text) ? comments.lastIndex : undefined
}

function chooseIndent(text: string, container: Node, sibling: Node | undefined): string {
  const readIndent = (offset: number): string =>
    /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? ""
  return sibling ? readIndent(sibling.offset) : readIndent(container.offset) + (/^[ \t]+/m.exec(text)?.[0] ?? "  ")
}

function findEnd(node: Node): number {
  return node.offset + node.length
}

function splice(text: string, offset: number, length: number, insertion: string): string {
  return text.slice(0, offset) + insertion + text.slice(offset + length)
}
