import { existsSync } from "node:fs"
import { OcpError } from "../../profiles/error.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { redact } from "../../runtime/util/redact.ts"
import { locateCache, locateSpec } from "../cache/layout.ts"
import { discard } from "../cache/place.ts"
import { listWanted } from "../cache/trees.ts"
import type { Change } from "../config/change.ts"
import { ConfigEditor } from "../config/editor.ts"
import { isHostPlugin, type Listed, toPluginId, unredacted } from "../config/plugin-list.ts"
import { toTuiProfile } from "../config/tui-half.ts"
import { commit, draft } from "./commit.ts"
import type { Job } from "./job.ts"

/** Takes plugins out of every config file that the hosts read here, and out of their caches. */
export async function removePlugins(names: string[], job: Job): Promise<void> {
  const ids = names.map((name) => toPluginId(unredacted(name, job.hosts, job), job.cwd))
  const listEntries = (editor: ConfigEditor, host: HostProfile): Listed[] =>
    editor.listed(host).filter((entry) => !isHostPlugin(entry) && ids.includes(entry.id))
  const before = new ConfigEditor(job)
  const found = job.hosts.map((host) => ({
    host,
    entries: listEntries(before, host),
    wanted: listWanted(host, before.layers(host)),
  }))
  assertListed(
    ids,
    found.flatMap(({ entries }) => entries.map((entry) => entry.id)),
    job,
  )

  // From the end, so that the positions of the others hold.
  const edit = (editor: ConfigEditor, host: HostProfile): Change[] =>
    [host, toTuiProfile(host) ?? []]
      .flat()
      .flatMap((each) => listEntries(editor, each))
      .reverse()
      .map((entry) => {
        editor.drop(entry)
        return { host, action: "unlisted", subject: entry.spec, path: entry.layer.file ?? "" }
      })
  draft(job, { edit })
  // The trees go first: for as long as a plugin is listed, running the command again finishes the job.
  for (const { host, entries, wanted } of found) {
    const providers = wanted.filter(({ role }) => role === "provider").map(({ spec }) => spec)
    for (const { spec, isFile } of entries) if (!isFile && !providers.includes(spec)) removeTrees(host, spec, job)
  }
  await commit(job, { edit })
}

function removeTrees(host: HostProfile, spec: string, job: Job): void {
  const [first, second] = [locateSpec(host, spec, "plugin", job.env), locateSpec(host, spec, "provider", job.env)]
  if (existsSync(first)) job.changed({ host, action: "removed", subject: spec, path: first })
  if (!job.dryRun) for (const folder of [second, first]) discard(folder, locateCache(host, job.env))
}

export function assertListed(ids: string[], listed: string[], { hosts }: Job): void {
  const unknown = ids.find((id) => !listed.includes(id))
  if (unknown === undefined) return
  const message = `${redact(unknown)} is not a plugin of ${hosts.map((host) => host.name).join(" or ")}.`
  throw new OcpError("OCP_NOT_LISTED", message, "See what is there with: ocp list")
}
