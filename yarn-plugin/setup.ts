import path from "node:path"
import { isMap, isScalar, isSeq, type Node, parseDocument, type YAMLSeq } from "yaml"
import { detectEol } from "../loader/config/jsonc-edit.ts"
import { readText } from "../loader/fs/files.ts"
import { CORRECT_THE_FILE } from "../loader/package/manifest.ts"
import { HOOK_FOLDER } from "../loader/project/folder.ts"
import type { Edit, ManagerSetup } from "../loader/project/manager-setup.ts"
import { OcpError } from "../profiles/error.ts"

const FILE = ".yarnrc.yml"
const PLUGIN = `${HOOK_FOLDER}/yarn.cjs`
const ITEM = String.raw`(?:path: *)?["']?(?:\./)?\.ocp/yarn\.cjs["']?`

export const yarn: ManagerSetup = {
  files: ({ hook }) => ({ [PLUGIN]: hook("yarn-plugin.cjs") }),
  edits: (root) => [{ ...yarnrcEdit, add: (text, built) => yarnrcEdit.add(assertBerry(root, text), built) }],
  advice: () => [`Next: run \`yarn install\`, and commit .ocp with ${FILE} and the lockfile.`],
}

/** The YAML library finds the place, and the text is spliced: printing the document again would restyle all of it. */
const splice = {
  emptyParts: (text) => (readPlugins(text).key && !readPlugins(text).list?.items.length ? ["plugins"] : []),
  add(text) {
    const { key, list, indent } = readPlugins(text)
    if (list && new RegExp(ITEM).test(JSON.stringify(list.toJSON()))) return text
    const eol = detectEol(text)
    const at = list?.range?.[0] ?? 0
    if (list?.flow) return `${text.slice(0, at + 1)}${PLUGIN}${list.items.length ? ", " : ""}${text.slice(at + 1)}`
    if (list) return `${text.slice(0, at)}- path: ${PLUGIN}${eol}${readColumn(text, at)}${text.slice(at)}`

    const item = `${eol}${indent}  - path: ${PLUGIN}`
    const lineEnd = key && findLineEnd(text, key.range?.[1] ?? 0)
    if (lineEnd !== undefined) return text.slice(0, lineEnd) + item + text.slice(lineEnd)
    return /[^\n\uFEFF]$/.test(text) ? `${text}${eol}${indent}plugins:${item}` : `${text}${indent}plugins:${item}${eol}`
  },
  remove(text, wasEmpty) {
    const rest = text
      .replace(new RegExp(String.raw`\r?\n *- +${ITEM}(?= *(\r?\n|$))`), "")
      .replace(new RegExp(String.raw`(?<=\[)${ITEM}(, )?|, *${ITEM}(?= *[,\]])`), "")
    if (rest === text) return text
    const { key, list, indent } = readPlugins(rest)
    if (!key || wasEmpty("plugins") || list?.items.length) return rest
    const start = (key.range?.[0] ?? 0) - indent.length
    const after = rest.slice(findLineEnd(rest, start))
    return after ? rest.slice(0, start) + after.replace(/^\r?\n/, "") : rest.slice(0, start).replace(/\r?\n$/, "")
  },
} satisfies Omit<Edit, "file">

export const yarnrcEdit: Edit = {
  file: FILE,
  emptyParts: (text) => splice.emptyParts(text.replace(/\r(?!\n)/g, "\n")),
  add: (text) => withLineFeeds(text, splice.add),
  remove: (text, wasEmpty) => withLineFeeds(text, (lines) => splice.remove(lines, wasEmpty)),
}

/** Yarn takes a lone CR for the end of a line, and the YAML library does not. */
function withLineFeeds(text: string, edit: (text: string) => string): string {
  return /\r/.test(text) && !/\n/.test(text) ? edit(text.replaceAll("\r", "\n")).replaceAll("\n", "\r") : edit(text)
}

function readPlugins(text: string): { key?: Node; list?: YAMLSeq; indent: string } {
  const { contents, errors } = parseDocument(text)
  const refuse = (cause: string): never => {
    throw new OcpError("OCP_BAD_CONFIG", `${FILE}: ${cause}`, CORRECT_THE_FILE)
  }
  if (errors[0]) refuse(errors[0].message.replace(/:?\n[\s\S]*/, "."))
  if (isBlank(text, contents)) return { indent: "" }
  if (!isMap(contents) || contents.flow) return refuse("it must hold one setting to a line.")
  const pair = contents.items.find(({ key }) => isScalar(key) && key.value === "plugins")
  if (pair && !isSeq(pair.value) && !isBlank(text, pair.value)) refuse("`plugins` must be a list.")
  const indent = readColumn(text, contents.range?.[0] ?? 0)
  return { key: pair?.key as Node | undefined, list: isSeq(pair?.value) ? pair.value : undefined, indent }
}

function isBlank(text: string, node: Node | null): boolean {
  return !node?.range || !text.slice(node.range[0], node.range[1]).trim()
}

function readColumn(text: string, offset: number): string {
  return /^ */.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? ""
}

function findLineEnd(text: string, offset: number): number {
  return offset + text.slice(offset).search(/\r?\n|$/)
}

/** Yarn classic would pass over the plugin without a word. */
function assertBerry(root: string, yarnrc: string): string {
  const read = (file: string): string => readText(path.join(root, file)) ?? ""
  const saysBerry = yarnrc.trim() || /"packageManager":\s*"yarn@[^1]/.test(read("package.json"))
  if (saysBerry || !/yarn lockfile v1|"yarn@1\./.test(read("yarn.lock") + read("package.json"))) return yarnrc
  throw new OcpError("OCP_CANNOT_HOOK", "This project uses Yarn classic, which has no plugins.", "Run: ocp overrides")
}
