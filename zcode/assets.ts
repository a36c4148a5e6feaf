import { posix } from "node:path"
import { OcpError } from "../profiles/error.ts"
import { type Field, type Markdown, readMarkdown, readText, toField, writeMarkdown } from "./front-matter.ts"
import type { File, Source } from "./source.ts"

/** A skill or a command, as ZCode will have it. */
export interface Asset {
  name: string
  /** Where it lies in the package. */
  from: string
  /** By path in the plugin. */
  files: Map<string, File>
}

const MAX_DESCRIPTION = 1_024
const MAX_SKILL_BYTES = 100_000
const MAX_COMMAND_NAME = 64
/** `model` is ZCode's too, but an OpenCode model's id would make the command fail. */
const COMMAND_KEYS = ["description", "argument-hint", "allowed-tools", "skills", "disable-noninteractive"]
const OPENCODE_WORDS = /\b(?:todowrite|todoread|webfetch|apply_patch)\b|\.opencode\//g

/** OpenCode finds skills at any depth and ZCode only at the first, so they are laid side by side. */
export function readSkills(source: Source, declared: string[]): Asset[] {
  const skills = listRoots("skill", declared).flatMap((root) => {
    const files = source.walk(posix.basename(root) === "SKILL.md" ? posix.dirname(root) : root)
    const folders = new Set(files.filter((file) => posix.basename(file) === "SKILL.md").map(posix.dirname))
    const owned = new Map<string, string[]>()
    for (const file of files) {
      const owner = findOutermost(folders, posix.dirname(file))
      if (!owner) source.leave(describeStray(file, root, folders), "it belongs to no skill")
      else if (!owned.get(owner)?.push(file)) owned.set(owner, [file])
    }
    return [...owned].flatMap(([folder, its]) => readSkill(source, folder, its) ?? [])
  })
  return dedupe("skill", skills, source)
}

export function listCommands(source: Source, declared: string[]): Asset[] {
  const commands = listRoots("command", declared).flatMap((root) =>
    source.walk(root).flatMap((file) => {
      if (!file.endsWith(".md")) return source.leave(file, "it is not a Markdown command") ?? []
      return readCommand(source, file, posix.relative(root, file) || posix.basename(file)) ?? []
    }),
  )
  return dedupe("command", commands, source)
}

function listRoots(kind: string, declared: string[]): string[] {
  const usual = ["", ".opencode/"].flatMap((parent) => [`${parent}${kind}s`, `${parent}${kind}`])
  return [...new Set([...usual, ...declared.map((each) => posix.join(each.replaceAll("\\", "/"), "."))])]
}

function findOutermost(folders: Set<string>, folder: string): string | undefined {
  const parent = posix.dirname(folder)
  return (parent === folder ? undefined : findOutermost(folders, parent)) ?? (folders.has(folder) ? folder : undefined)
}

/** The entry of the root that holds a file, unless that holds a skill too. */
function describeStray(file: string, root: string, skills: Set<string>): string {
  const top = posix.join(root, posix.relative(root, file).split("/")[0] ?? "")
  return [...skills].some((skill) => skill.startsWith(`${top}/`)) ? file : top
}

function readSkill(source: Source, folder: string, files: string[]): Asset | undefined {
  const from = posix.join(folder, "SKILL.md")
  const markdown = readDocument(source, from)
  if (!markdown) return undefined
  const { fields, body, mode } = markdown
  const description = fields && readText(fields, "description")
  if (description === "") return source.leave(from, "it has no description, and ZCode drops such a skill")
  if (description && description.length > MAX_DESCRIPTION)
    return source.leave(from, "its description is over 1,024 characters, and ZCode drops such a skill")

  const given = readText(fields ?? [], "name")
  const name = toFolderName(given) || toFolderName(posix.basename(folder)) || "skill"
  const renamed =
    fields && name !== given ? [toField("name", name), ...fields.filter(({ key }) => key !== "name")] : fields
  const bytes = writeMarkdown({ fields: renamed, body })
  if (renamed !== fields) source.changed.push({ path: from, message: `it is given the name ${name}` })
  if (bytes.length > MAX_SKILL_BYTES) source.changed.push({ path: from, message: "ZCode reads only its first 100 kB" })

  const copies = files.flatMap((file) => {
    const copy = file === from ? { bytes, mode } : source.read(file)
    return copy ? [[posix.join("skills", name, posix.relative(folder, file)), copy] as const] : []
  })
  return { name, from, files: new Map(copies) }
}

function readCommand(source: Source, from: string, relative: string): Asset | undefined {
  const name = relative.slice(0, -".md".length).replaceAll("/", ":").toLowerCase()
  if (name.length > MAX_COMMAND_NAME) return source.leave(from, "its name is over ZCode's 64 characters")
  const markdown = readDocument(source, from)
  if (!markdown) return undefined
  const { fields = [], body, mode } = markdown
  for (const { key } of fields.filter((field) => !COMMAND_KEYS.includes(field.key)))
    source.leave(from, `its "${key}" key is dropped`)
  if (/!`[^`]+`/.test(body))
    source.changed.push({ path: from, message: "ZCode asks the model to run its !`command`, and does not run it" })
  const kept = fields.filter(({ key }) => COMMAND_KEYS.includes(key)).map(toOneLine)
  const bytes = writeMarkdown({ fields: kept, body })
  return { name, from, files: new Map([[`commands/${relative}`, { bytes, mode }]]) }
}

function readDocument(source: Source, file: string): (Markdown & { mode: number }) | undefined {
  const { bytes, mode } = source.read(file) as File
  try {
    const markdown = readMarkdown(bytes)
    if (!markdown.fields && !markdown.body.trim()) return source.leave(file, "it is empty")
    const words = [...new Set(markdown.body.match(OPENCODE_WORDS))].join(", ")
    if (words) source.changed.push({ path: file, message: `its text still says ${words}, as on OpenCode` })
    return { ...markdown, mode }
  } catch {
    return source.leave(file, "it is not UTF-8 text; save it as that")
  }
}

function toOneLine(field: Field): Field {
  return Array.isArray(field.value) ? toField(field.key, field.value.join(", ")) : field
}

/** One segment of a path, in any script. */
function toFolderName(name: string): string {
  const words = name.replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "-")
  return /[\p{L}\p{N}](?:.{0,62}[\p{L}\p{M}\p{N}])?/u.exec(words)?.[0] ?? ""
}

/** One file that is reached by two paths is one asset. Two files with one name are refused. */
function dedupe(kind: string, assets: Asset[], source: Source): Asset[] {
  const byName = new Map<string, Asset>()
  const real = ({ from }: Asset): string | undefined => source.locate(from)
  for (const asset of assets) {
    const first = byName.get(asset.name.toLowerCase())
    if (!first) byName.set(asset.name.toLowerCase(), asset)
    else if (real(first) !== real(asset)) {
      const message = `${first.from} and ${asset.from} in ${source.root} are both the ${kind} "${asset.name}".`
      throw new OcpError("OCP_NAME_CLASH", message, "Rename or delete one of them.")
    }
  }
  return [...byName.values()]
}
