import { statSync } from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import type { HostProfile } from "../../profiles/types.ts"
import { projectRoot } from "../../runtime/config/layers.ts"
import { isPath, splitSpec } from "../../runtime/config/spec.ts"
import { findInstalledTree, type Wanted } from "../cache/layout.ts"
import { listLibraries } from "../cache/libraries.ts"
import type { Change } from "../config/change.ts"
import type { ConfigEditor } from "../config/editor.ts"
import type { Brought } from "../config/host-plugin-state.ts"
import { findListed, type ListRequest, listRequest } from "../config/list-request.ts"
import { listCompatFolders } from "../config/plugin-files.ts"
import { toPluginId, unredact } from "../config/plugin-list.ts"
import { hasTuiHalf, toTuiProfile } from "../config/tui-half.ts"
import { attempt, isInside } from "../fs/files.ts"
import { tryManifest } from "../package/manifest.ts"
import { findFoldersToBring, listRequestsToBring } from "./bring.ts"
import { commit, type Intent, prepare } from "./commit.ts"
import type { Job } from "./job.ts"
import { adaptInstalled } from "./setup.ts"
import { type InstallRequest, type StagedTrees, withStagedTrees } from "./stage-trees.ts"

export interface InstallOptions {
  /** List the plugins in the project's config, and not in the global one. */
  project?: boolean
  /** Bring this host's plugins too, with their options, and its plugin and tool files. */
  from?: HostProfile
}

type InstallJob = Job & InstallOptions

/** Installs plugins, lists them and sets the hosts up. If one plugin cannot be installed, nothing changes. */
export async function install(typed: string[], job: InstallJob): Promise<void> {
  const requests = await collectRequests(typed, job)
  const listAll = (editor: ConfigEditor, host: HostProfile): Change[] =>
    requests.flatMap((request) => listRequest(request, editor, host))
  const hostPlugin: Intent["hostPlugin"] = { keepLists: job.project, bring: (host) => listBrought(host, job) }

  const drafted = prepare(job, { hostPlugin, edit: listAll }).editor
  const installs = job.hosts.flatMap((host) => planInstalls(requests, drafted, host, job))
  await withStagedTrees(installs, job, (trees) => {
    if (trees.failures[0]) throw trees.failures[0].error
    const edit: Intent["edit"] = (editor, host) => [
      ...listAll(editor, host),
      ...listTuiHalves(requests, editor, host, trees),
    ]
    return commit(job, { hostPlugin, edit }, trees)
  })
  adaptInstalled(job)
}

/** One for each plugin and scope. What is typed replaces what `--from` brings. */
async function collectRequests(typed: string[], job: InstallJob): Promise<ListRequest[]> {
  const specs = await Promise.all(typed.map((each) => toSpec(unredact(each, job.hosts, job), job)))
  const brought = job.from ? listRequestsToBring(job.from, job) : []
  const all = [...brought, ...specs.map((spec): ListRequest => ({ spec, scope: "global" }))]
  const scoped = all.map((request): ListRequest => (job.project ? { ...request, scope: "project" } : request))
  const toKey = ({ scope, spec }: ListRequest): string => `${scope} ${toPluginId(spec, job.cwd)}`
  return [...new Map(scoped.map((request) => [toKey(request), request])).values()]
}

/**
 * A single script is listed where it lies, and the host plugin adapts it. So is a folder that imports files around it,
 * which a copy would lose. Anything else is a package.
 */
async function toSpec(typed: string, job: Job): Promise<string> {
  if (/^(@[a-z\d][\w.-]*\/)?[a-z\d][\w-]*$/.test(typed)) return typed
  const file = path.resolve(job.cwd, typed)
  const stats = attempt(() => statSync(file))
  const staysInPlace = stats?.isFile()
    ? /\.[cm]?[jt]s$/.test(typed)
    : stats && isPath(typed) && (await importsFromOutside(file))
  return staysInPlace ? pathToFileURL(file).href : (await job.installer()).normalize(typed)
}

async function importsFromOutside(folder: string): Promise<boolean> {
  const { describe } = await import("../host-plugin/in-host/worker.ts")
  // What is wrong with a folder that cannot be read is the installer's to say.
  const plugin = attempt(() => describe(folder, folder, { providerShim: false }))
  return !!plugin?.scripts.some((file) => !isInside(plugin.root, file))
}

function listBrought(host: HostProfile, job: InstallJob): Brought[] {
  return (job.from ? findFoldersToBring(job.from, host, job) : []).map(({ folder, scope }) => {
    if (scope === "project") return { folder, project: path.dirname(folder) }
    return job.project ? { folder, project: projectRoot(host, job) } : { folder }
  })
}

/** As the host's own installer does, under the spec that the main config has, so that both halves come from one tree. */
function listTuiHalves(requests: ListRequest[], editor: ConfigEditor, host: HostProfile, trees: StagedTrees): Change[] {
  const tui = toTuiProfile(host)
  return requests.flatMap((request) => {
    const entry = findListed(request, editor, host)
    if (!tui || !entry || entry.isFile) return []
    const { spec } = entry
    const installed = findInstalledTree(host, spec, "plugin", editor.place.env)
    const manifest = trees.findManifest(spec) ?? (installed && tryManifest(installed.package))
    if (!hasTuiHalf(manifest)) return []
    const { scope } = request
    const written = entry.layer.file && editor.copyOf(entry, "spec")
    // A spec with a variable in it must stay one, and the options in tui.json are those of the other half.
    const original = written && written !== JSON.stringify(spec) ? { spec: written, scope } : undefined
    return listRequest({ spec, scope, original }, editor, tui).map((change) => ({ ...change, host }))
  })
}

/** The trees that the edited configs call for. A local source is read again each time, since its files may have changed. */
function planInstalls(
  requests: ListRequest[],
  editor: ConfigEditor,
  host: HostProfile,
  job: InstallJob,
): InstallRequest[] {
  const entries = requests.flatMap((request) => findListed(request, editor, host) ?? [])
  const plugins = entries.filter(({ isFile }) => !isFile).map(({ spec }): Wanted => ({ spec, role: "plugin" }))
  const brought = listBrought(host, job).map(({ folder }) => folder)
  const folders = job.from ? [...brought, ...listCompatFolders(host, job)] : []
  const wanted = new Map([...plugins, ...folders.flatMap(listLibraries)].map((each) => [each.role + each.spec, each]))
  return [...wanted.values()].flatMap(({ spec, role }): InstallRequest[] => {
    const fresh = splitSpec(spec).source.startsWith("file:")
    if (!fresh && findInstalledTree(host, spec, role, job.env)) return []
    return [{ host, spec, role, fresh, onBehalf: role === "library" }]
  })
}
