import { existsSync } from "node:fs"
import { OcpError } from "../../profiles/error.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { redact } from "../../runtime/util/redact.ts"
import { locateCache, locateSpec } from "../cache/layout.ts"
import { discard } from "../cache/place.ts"
import type { Change } from "../config/change.ts"
import { ConfigEditor } from "../config/editor.ts"
import { isHostPlugin, type Listed, listProviders, toPluginId, unredact } from "../config/plugin-list.ts"
import { toTuiProfile } from "../config/tui-half.ts"
import { commit, prepare } from "./commit.ts"
import type { Job } from "./job.ts"

/** Takes plugins out of every config file that the hosts read here, and out of their caches. */
export async function removePlugins(names: string[], job: Job): Promise<void> {
  const before = new ConfigEditor(job)
  const listEntries = (editor: ConfigEditor, host: HostProfile): Listed[] =>
    editor.listed(host).filter((entry) => !isHostPlugin(entry))
  const listed = job.hosts.flatMap((host) => listEntries(before, host).map(({ id }) => id))
  const ids = toListedIds(names, listed, job)
  const isNamed = ({ id }: Listed): boolean => ids.includes(id)

  // From the end, so that the positions of the others hold.
  const edit = (editor: ConfigEditor, host: HostProfile): Change[] =>
    [host, toTuiProfile(host) ?? []]
      .flat()
      .flatMap((each) => listEntries(editor, each))
      .filter(isNamed)
      .reverse()
      .map((entry) => {
        editor.drop(entry)
        return { host, action: "unlisted", subject: entry.spec, path: entry.layer.file ?? "" }
      })
  prepare(job, { edit })
  // The trees go first: for as long as a plugin is listed, running the command again finishes the job.
  for (const host of job.hosts) {
    const providers = listProviders(before.layers(host).map(({ value }) => value))
    const packages = listEntries(before, host).filter((entry) => isNamed(entry) && !entry.isFile)
    for (const spec of new Set(packages.map(({ spec }) => spec)))
      if (!providers.includes(spec)) removeTrees(host, spec, job)
  }
  await commit(job, { edit })
}

function removeTrees(host: HostProfile, spec: string, job: Job): void {
  const [first, second] = [locateSpec(host, spec, "plugin", job.env), locateSpec(host, spec, "provider", job.env)]
  if (existsSync(first)) job.changed({ host, action: "removed", subject: spec, path: first })
  if (!job.dryRun) for (const folder of [second, first]) discard(folder, locateCache(host, job.env))
}

/** The ids of the plugins that the user has named. Each has to be among `listed`. */
export function toListedIds(names: string[], listed: string[], job: Job): string[] {
  const ids = names.map((name) => toPluginId(unredact(name, job.hosts, job), job.cwd))
  const unknown = ids.find((id) => !listed.includes(id))
  if (unknown === undefined) return ids
  const message = `${redact(unknown)} is not a plugin of ${job.hosts.map((host) => host.name).join(" or ")}.`
  throw new OcpError("OCP_NOT_LISTED", message, "See what is there with: ocp list")
}
