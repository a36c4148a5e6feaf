// Tells plugins and providers from libraries, for packages that no config names. A manifest can only raise the
// question, since clients, helpers and commands mention OpenCode and the AI SDK too. The code answers it.

import { memoize } from "es-toolkit/function"
import { isBundledProvider, isInHostScope, supportedHosts } from "../../profiles/index.ts"
import { CLASSIC_HOOKS } from "../../profiles/opencode.ts"
import { toPackageName } from "../../runtime/config/spec.ts"
import { attempt } from "../fs/files.ts"
import { findEntryPoints, type Read } from "./entry-points.ts"
import { createScan } from "./imports.ts"
import { type Manifest, parseManifest, toPublished } from "./manifest.ts"

const APIS = supportedHosts.map((host) => host.nativePlugin)
const KEYWORDS = supportedHosts.flatMap((host) => host.keywords)
const HOST_NAME = new RegExp(`(^|[^a-z])(${KEYWORDS.join("|")})([^a-z]|$)`, "i")

const DOTTED_HOOKS = CLASSIC_HOOKS.filter((hook) => hook.includes("."))
  .join("|")
  .replaceAll(".", "\\.")

/** What the code of a plugin has, minified or not, and that of a library seldom. */
const PLUGIN_SIGNS = [
  // "tool.execute.before": …, as a key, a method or an assignment
  new RegExp(`["'\`](${DOTTED_HOOKS})["'\`](\\s*[:(]|\\]\\s*[:(]|\\]\\s*=(?!=))`),
  // event: async ({ event }) => …
  /\bevent\b[\s:]*(async\s*)?(function\s*)?\(\s*\{\s*event\b/,
  // auth: { provider: …
  /\bauth\s*:\s*\{\s*provider\s*:/,
  // tool: { name: { description: …, with or without the API's `tool()`
  /\btool\s*:\s*\{\s*["']?[\w$-]+["']?\s*:\s*([\w$.]+\()?\{\s*(description|args)\b/,
  // async ({ client, $ }) => …
  /\basync\s*(function\s*[\w$]*\s*)?\(\s*\{[^{}]{0,200}(\bworktree\b|\bserverUrl\b|[\s,{]\$\s*[,}]|\bclient\b[^{}]{0,100}\bdirectory\b)/,
  // async () => ({ config: async (config) => …, and the other hooks whose names are plain words
  /(=>\s*\(|\breturn)\s*\{\s*((async\s+)(config|event)\s*\(|(config|event)\s*:\s*async\b)/,
  // export default async () => ({}), which does all its work as it starts
  /\bexport\s+default\s+(async\s*)?(\([^()]*\)\s*=>\s*\(\{\s*\}\)|[(f][\s\S]{0,2000}\breturn\s*\{\s*\};?\s*\};?\s*$)/,
  // export default { id, server }
  /(\bdefault|\bexports\s*=)\s*\{\s*id\b[^{}]{0,200}\b(server|setup)\b/,
]

/** `languageModel(id) {`, `languageModel: (id) =>` or `provider.languageModel =` */
const LANGUAGE_MODEL_METHOD =
  /(?<![.\w$])languageModel\s*(\(|:\s*(async\b|function\b|\(|[\w$]+\s*=>))|(?<!\bthis)\.languageModel\s*=(?!=)/

/** Whether a package's manifest suggests a plugin. */
export function isPlugin(manifest: Manifest): boolean {
  const { name = "" } = manifest
  if (isInHostScope(name) || /^@opencode-compat\//.test(name)) return false
  return claimsToBePlugin(manifest) || listWords(manifest).some((word) => HOST_NAME.test(word))
}

/** Whether a package's manifest suggests a provider. */
export function isProvider(manifest: Manifest): boolean {
  const { name = "" } = manifest
  return name !== "ai" && !isBundledProvider(name) && listDeclared(manifest).some((each) => each.startsWith("@ai-sdk/"))
}

/** Whether installing a package installs a plugin API with it. */
export function bringsApi(manifest: Manifest): boolean {
  return listDeclared({ ...manifest, devDependencies: {} }).some((name) => APIS.includes(name))
}

/** Whether both the manifest and the code of a package, as it was published, show a plugin or a provider. */
export function isForHosts(readFile: Read): boolean {
  const read = memoize(readFile)
  const manifest = parseManifest(toPublished(read("package.json") ?? "{}"), "package.json")
  const points = (isPlugin(manifest) || isProvider(manifest)) && attempt(() => findEntryPoints(manifest, read))
  if (!points) return false
  const entries = new Set([points.plugin, points.pluginOn2x, points.root ?? points.plugin])
  if (isPlugin(manifest) && [...entries].some((entry) => holdsPlugin(entry, manifest, read))) return true
  return points.root !== undefined && holdsProvider(points.root, read)
}

/** Whether one module of a package exports a plugin. */
export function holdsPlugin(entry: string, manifest: Manifest, read: Read): boolean {
  const scan = createScan(read)
  const names = scan.exports(entry)
  if (!(names?.length ?? /\bexports?\b/.test(read(entry) ?? ""))) return false
  if (scan.files(entry).some((file) => PLUGIN_SIGNS.some((sign) => sign.test(read(file) ?? "")))) return true
  // The hooks may be put together in a dependency, or under names that only running the code would show.
  const usesApi = [...scan.imports([entry])].some((specifier) => APIS.includes(toPackageName(specifier)))
  const exportsPlugin = names ? names.some((name) => /^default$|^[A-Z].*Plugin$/.test(name)) : usesApi
  return exportsPlugin && (usesApi || claimsToBePlugin(manifest))
}

/** A provider exports a factory. It gives a `languageModel` method of its own, or passes on one of the AI SDK's. */
export function holdsProvider(root: string, read: Read): boolean {
  const scan = createScan(read)
  const has = (sign: RegExp): boolean => scan.files(root).some((file) => sign.test(read(file) ?? ""))
  if (!(scan.exports(root)?.some((name) => name.startsWith("create")) ?? has(/\bcreate[A-Z]/))) return false
  if (has(LANGUAGE_MODEL_METHOD)) return true
  // An agent library has an option or a field of that name too, but implements no model.
  if (has(/\blanguageModel\s*[:,}=]/) && has(/(?<!\.)\bspecificationVersion\b|\bthis\.specificationVersion\b/))
    return true
  const packages = [...scan.imports([root])].map(toPackageName)
  const usesVendor = packages.some((name) =>
    /^@ai-sdk\/(?!(provider|react|vue|svelte|angular|rsc|ui-utils|mcp)\b)/.test(name),
  )
  return usesVendor && !packages.includes("ai")
}

function claimsToBePlugin(manifest: Manifest): boolean {
  if (manifest.engines?.opencode || listDeclared(manifest).some((name) => APIS.includes(name))) return true
  return listWords(manifest).some((word) => HOST_NAME.test(word) && /plugin$/i.test(word))
}

function listWords({ name = "", keywords }: Manifest): string[] {
  return [name, ...(Array.isArray(keywords) ? keywords : [])]
}

export function listDeclared(manifest: Manifest): string[] {
  const { dependencies, peerDependencies, optionalDependencies, devDependencies } = manifest
  return Object.keys({ ...dependencies, ...peerDependencies, ...optionalDependencies, ...devDependencies })
}
