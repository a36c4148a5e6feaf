// Puts one requested plugin into a host's config.

import { OcpError } from "../../profiles/error.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { deferVariables } from "../../runtime/config/deferred-variables.ts"
import { hasVariables } from "../../runtime/config/parse.ts"
import { isPath, splitSpec } from "../../runtime/config/spec.ts"
import { redact } from "../../runtime/util/redact.ts"
import type { Change } from "./change.ts"
import type { ConfigEditor, Scope } from "./editor.ts"
import { isReadByOthers } from "./list-file.ts"
import { isIgnored, type Listed, toPluginId } from "./plugin-list.ts"
import { findRefusedVariable } from "./refused-config.ts"

export interface ListRequest {
  spec: string
  scope: Scope
  /** The entry that it repeats, in another config. */
  original?: Original
}

/** An entry's parts as JSON text, with their variables. */
interface Original {
  spec: string
  options?: string
  scope: Scope
}

/** An option that is named like a secret, and whose value holds no variable. */
const SECRET_OPTION = /"([^"]*(?:key|token|secret|password|authorization))"\s*:\s*"(?![^"]*\{(?:env|file):)[^"]/i

export function getScope({ layer }: Listed): Scope {
  return layer.scope === "project" ? "project" : "global"
}

export function readOriginal(entry: Listed, editor: ConfigEditor): Original {
  const spec = editor.copyOf(entry, "spec") as string
  return { spec, options: editor.copyOf(entry, "options"), scope: getScope(entry) }
}

/** The entry by which the host loads a plugin in that scope. */
export function findListed(request: ListRequest, editor: ConfigEditor, host: HostProfile): Listed | undefined {
  return listEntries(request, editor, host).findLast(
    (entry) =>
      getScope(entry) === request.scope && !entry.hidden && !findRefusedVariable(host, entry.layer, editor.place),
  )
}

/**
 * Edits only the configs of the request's scope. A plugin that is listed there keeps its place and options, and a bare
 * name also keeps the version listed.
 */
export function listRequest(request: ListRequest, editor: ConfigEditor, host: HostProfile): Change[] {
  const { spec, scope } = request
  if (isIgnored(host, spec)) {
    const message = `${host.name} drops ${redact(spec)} from its plugin list, because it has that feature built in.`
    throw new OcpError("OCP_IGNORED_PLUGIN", message, "Run the command again without it.")
  }
  const defers = scope === "project" && !!host.config.refusesProjectVariables
  const mended = defers ? deferListedVariables(request, editor, host) : []
  const isBare = splitSpec(spec).name === spec
  const listed = findListed(request, editor, host)
  if (listed && (isPath(spec) || listed.spec === spec || isBare)) return mended

  // A project's entry replaces the global one, so it has to repeat that one's version and options.
  const earlier = listEntries(request, editor, host)
    .filter((entry) => getScope(entry) === scope || scope === "project")
    .sort((a, b) => Number(b.hidden) - Number(a.hidden))
    .at(-1)
  const original = request.original ?? (earlier && readOriginal(earlier, editor))
  const repeatsSpec = original && !isPath(spec) && (request.original || isBare || earlier?.spec === spec)
  const written = repeatsSpec ? original.spec : JSON.stringify(spec)
  const options = listed ? undefined : original?.options
  if (scope === "project" && original?.scope === "global") assertNoSecret(spec, repeatsSpec ? written : "", options)
  if (defers && hasVariables(written)) {
    const message = `${host.name} would drop the project's config, rules and all, for the variable in ${redact(written)}.`
    const hint = "List that plugin in the global config, or put its token in ~/.npmrc."
    throw new OcpError("OCP_BAD_CONFIG", message, hint)
  }

  if (listed) editor.replace(listed, "spec", written)
  const item = options ? `[${written}, ${defers ? deferVariables(options) : options}]` : written
  const file = listed?.layer.file ?? editor.add(host, scope, item, "last").file
  return [...mended, { host, action: "listed", subject: spec, path: file }]
}

function listEntries({ spec }: ListRequest, editor: ConfigEditor, host: HostProfile): Listed[] {
  // A folder that is being installed may be listed by its path already, and would then run twice.
  const ids = [toPluginId(spec, editor.place.cwd), /^file:(.+)/.exec(splitSpec(spec).source)?.[1]]
  return editor.listed(host).filter((entry) => ids.includes(entry.id))
}

/** Mends a config of Kilo's own that it drops for a variable in this plugin's options. */
function deferListedVariables(request: ListRequest, editor: ConfigEditor, host: HostProfile): Change[] {
  return listEntries(request, editor, host).flatMap((entry): Change[] => {
    const { file = "" } = entry.layer
    if (!findRefusedVariable(host, entry.layer, editor.place) || isReadByOthers(host, file, editor.place)) return []
    const options = editor.copyOf(entry, "options")
    const before = editor.textOf(entry)
    if (!options || !hasVariables(before)) return []
    editor.replace(entry, "options", deferVariables(options))
    return editor.textOf(entry) === before ? [] : [{ host, action: "updated", subject: entry.spec, path: file }]
  })
}

/** A project's config is shared with others, where a global one is private. */
function assertNoSecret(spec: string, written: string, options = ""): void {
  const literal = `${written} ${options}`.replace(/\{(?:env|file):[^{}]+\}/g, " ")
  const secret = SECRET_OPTION.exec(options)?.[1] ?? (redact(literal) === literal ? undefined : "a URL's password")
  if (!secret) return
  const message = `The project's entry for ${redact(spec)} would repeat a secret of the global one (${secret}).`
  throw new OcpError("OCP_BAD_CONFIG", message, "Write it as {env:NAME} there, then run the command again.")
}
