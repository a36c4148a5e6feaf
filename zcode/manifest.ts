import path from "node:path"
import { CORRECT_THE_FILE, parseManifest } from "../loader/package/manifest.ts"
import { getMessage, OcpError } from "../profiles/error.ts"
import { type Fields, isRecord } from "../runtime/util/plain.ts"
import type { Source } from "./source.ts"

/** The fields of a ZCode manifest that OCP writes. Skills and commands go into the default folders, which need none. */
export interface Manifest {
  name: string
  version: string
  description?: string
  author?: string | { name: string; url?: string }
  license?: string
  homepage?: string
}

/** What a package says of itself, in its package.json and in a ZCode, Claude or Codex manifest. */
export interface Declared {
  manifest: Manifest
  skills: string[]
  commands: string[]
}

export const MANIFEST = ".zcode-plugin/plugin.json"
const MANIFESTS = [MANIFEST, ".claude-plugin/plugin.json", ".codex-plugin/plugin.json"]
const CARRIED = ["name", "version", "description", "author", "license", "homepage", "skills", "commands"]
const DESCRIPTIVE = ["$schema", "keywords", "repository"]

export function readDeclared(source: Source, chosenName?: string): Declared {
  const npm = readJson(source, "package.json") ?? {}
  const file = MANIFESTS.find((each) => source.locate(each))
  const own = (file && readJson(source, file)) || {}
  for (const key of Object.keys(own).filter((each) => !CARRIED.includes(each) && !DESCRIPTIVE.includes(each)))
    source.leave(file as string, `its "${key}" field is dropped: only skills and commands are carried`)

  const text = (key: string): string | undefined => [own[key], npm[key]].find(isText)
  const paths = (key: string): string[] =>
    [own[key] ?? []].flat().flatMap((each) => {
      if (isText(each) && source.has(each)) return each
      return source.leave(file as string, `its "${key}" field names ${JSON.stringify(each)}, which is no path`) ?? []
    })
  const npmPaths = (key: string): string[] => [npm[key]].flat().filter((each) => isText(each) && source.has(each)) as []
  const manifest: Manifest = {
    name: toSlug(chosenName ?? text("name") ?? path.basename(source.root)),
    version: text("version") ?? "0.0.0",
    description: text("description"),
    author: toAuthor(own.author ?? npm.author),
    license: text("license"),
    homepage: text("homepage"),
  }
  const all = (key: string): string[] => [...paths(key), ...npmPaths(key)]
  return { manifest, skills: all("skills"), commands: all("commands") }
}

/** ZCode skips a plugin or a catalog whose name does not match `^[a-z0-9][a-z0-9._-]{0,127}$`. */
export function toSlug(name: string): string {
  const plain = name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase()
  const slug = /[a-z\d](?:.{0,126}[a-z\d])?/.exec(plain.replace(/[^a-z\d._-]+/g, "-"))?.[0]
  if (slug) return slug
  const message = `${JSON.stringify(name)} has no letter or digit that a ZCode name may hold.`
  throw new OcpError("OCP_BAD_NAME", message, "Give the plugin a name of a-z and 0-9 with --name.")
}

function readJson(source: Source, file: string): Fields | undefined {
  const text = source.read(file)?.bytes.toString()
  try {
    return text === undefined ? undefined : (parseManifest(text, path.join(source.root, file)) as Fields)
  } catch (cause) {
    throw new OcpError("OCP_BAD_MANIFEST", getMessage(cause), CORRECT_THE_FILE, { cause })
  }
}

function toAuthor(author: unknown): Manifest["author"] {
  if (isText(author)) return author
  if (!isRecord(author) || !isText(author.name)) return undefined
  return { name: author.name, ...(isText(author.url) && { url: author.url }) }
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== ""
}
