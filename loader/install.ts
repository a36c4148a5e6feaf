import { statSync } from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { OcpError } from "../profiles/error.ts"
import type { HostProfile } from "../profiles/types.ts"
import { configLayers } from "../runtime/config-layers.ts"
import { installedTree } from "./cache.ts"
import { commit, draft, type Intent, providerShimOf } from "./commit.ts"
import { ConfigEditor } from "./config-editor.ts"
import { attempt } from "./files.ts"
import type { Change, Job } from "./job.ts"
import { readManifest } from "./manifest.ts"
import { idOf, type Listed, pluginsOf } from "./plugin-list.ts"
import { type Order, type Provision, provision } from "./provision.ts"
import { adaptInstalled } from "./setup.ts"
import { isPath, redact, splitSpec } from "./spec.ts"
import { isIgnored } from "./trees.ts"
import { hasTuiHalf, tuiOf } from "./tui-half.ts"

export interface InstallOptions {
  /** List the plugins in the project's config, and not in the global one. */
  project?: boolean
  /** Bring this host's plugins too, with their options. */
  from?: HostProfile
  providerShim?: boolean
}

interface Request {
  spec: string
  /** JSON text. */
  options?: string
  /** The config that the plugin was listed in on the host it comes from. */
  scope?: "global" | "project"
}

/** Installs plugins, lists them and sets the hosts up. If one plugin cannot be installed, nothing changes. */
export async function install(typed: string[], job: Job, options: InstallOptions = {}): Promise<void> {
  const named = await Promise.all(typed.map(async (each) => ({ spec: await specOf(each, job) })))
  const all: Request[] = [...(options.from ? requestsFrom(options.from, job) : []), ...named]
  const distinct = [...new Map(all.map((request) => [idOf(request.spec, job.cwd), request])).values()]
  const requests = distinct.map((request): Request => (options.project ? { ...request, scope: "project" } : request))
  const listAll = (editor: ConfigEditor, host: HostProfile): Change[] =>
    requests.flatMap((request) => list(request, editor, host, job))
  const intent: Intent = { resident: { providerShim: options.providerShim }, edit: listAll }

  const orders = ordersFor(requests, job, draft(job, intent).configs, options.providerShim)
  const errors: unknown[] = []
  const trees = orders.length ? await provision(orders, job, (_order, error) => errors.push(error)) : undefined
  try {
    if (errors.length) throw errors[0]
    const edit: Intent["edit"] = (editor, host) => [
      ...listAll(editor, host),
      ...listTuiHalves(requests, editor, host, job, trees),
    ]
    await commit(job, { ...intent, edit }, trees)
  } finally {
    trees?.dispose()
  }
  for (const host of job.hosts) adaptInstalled(host, job, options.providerShim)
}

/** A single script is listed where it lies, and the resident adapts it. Anything else is a package. */
async function specOf(typed: string, job: Job): Promise<string> {
  if (/^(@[a-z\d][\w.-]*\/)?[a-z\d][\w-]*$/.test(typed)) return typed
  const file = path.resolve(job.cwd, typed)
  const isScript = /\.[cm]?[jt]s$/.test(typed) && statSync(file, { throwIfNoEntry: false })?.isFile()
  return isScript ? pathToFileURL(file).href : (await job.installer()).normalize(typed)
}

function requestsFrom(source: HostProfile, job: Job): Request[] {
  const editor = new ConfigEditor(job)
  const entries = pluginsOf(source, editor.layers(source)).filter(
    (entry) => entry.layer.file && !isIgnored(source, entry.spec),
  )
  if (!entries.length) {
    throw new OcpError(
      "OCP_NOT_LISTED",
      `The config of ${source.name} lists no plugin.`,
      "See what is there with: ocp list",
    )
  }
  return entries.map((entry) => ({
    spec: entry.isFile ? pathToFileURL(entry.id).href : entry.spec,
    options: editor.optionsOf(entry),
    scope: entry.layer.scope === "project" ? "project" : "global",
  }))
}

/** A plugin that the host already reads keeps its place and options. A bare name also keeps the version listed. */
function list(
  { spec, options, scope = "global" }: Request,
  editor: ConfigEditor,
  host: HostProfile,
  job: Job,
): Change[] {
  if (isIgnored(host, spec)) {
    const message = `${host.name} drops ${redact(spec)} from its plugin list, because it has that feature built in.`
    throw new OcpError("OCP_IGNORED_PLUGIN", message, "Run the command again without it.")
  }
  // A folder that is being installed may be listed by its path already, and would then run twice.
  const ids = [idOf(spec, job.cwd), /^file:(.+)/.exec(splitSpec(spec).source)?.[1]]
  const entries = editor.listed(host).filter((entry) => ids.includes(entry.id))
  const listed = entries.findLast((entry) => !entry.hidden)
  if (listed && (isPath(spec) || listed.spec === spec || splitSpec(spec).name === spec)) return []
  if (listed) editor.respell(listed, spec)

  const kept = options ?? (entries.length ? editor.optionsOf(entries.at(-1) as Listed) : undefined)
  const item = kept ? `[${JSON.stringify(spec)}, ${kept}]` : JSON.stringify(spec)
  const file = listed?.layer.file ?? editor.add(host, scope, item, "last").file
  return [{ host, action: "listed", subject: spec, path: file }]
}

/** As the host's own installer does, under the spec that the main config has, so that both halves come from one tree. */
function listTuiHalves(
  requests: Request[],
  editor: ConfigEditor,
  host: HostProfile,
  job: Job,
  trees?: Provision,
): Change[] {
  const tui = tuiOf(host)
  const listed = new Map(pluginsOf(host, editor.layers(host)).map((entry) => [entry.id, entry]))
  return requests.flatMap(({ spec: asked, scope }) => {
    const { spec, isFile } = listed.get(idOf(asked, job.cwd)) ?? {}
    if (!tui || !spec || isFile) return []
    const installed = installedTree(host, spec, "plugin", job.env)
    const manifest = trees?.manifestOf(spec) ?? (installed && attempt(() => readManifest(installed.package)))
    return hasTuiHalf(manifest) ? list({ spec, scope }, editor, tui, job).map((change) => ({ ...change, host })) : []
  })
}

/** The trees that the edited configs call for. A local source is read again each time, since its files may have changed. */
function ordersFor(requests: Request[], job: Job, drafts: Map<string, string>, shim?: boolean): Order[] {
  const ids = new Set(requests.filter(({ spec }) => !isPath(spec)).map(({ spec }) => idOf(spec, job.cwd)))
  return job.hosts.flatMap((host) => {
    const entries = pluginsOf(host, configLayers(host, { ...job, drafts })).filter((entry) => ids.has(entry.id))
    return entries.flatMap(({ spec }): Order[] => {
      const fresh = splitSpec(spec).source.startsWith("file:")
      if (!fresh && installedTree(host, spec, "plugin", job.env)) return []
      return [{ host, spec, role: "plugin", fresh, providerShim: providerShimOf(host, job, shim) }]
    })
  })
}
