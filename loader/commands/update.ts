import { configLayers } from "../../runtime/config/layers.ts"
import { findInstalledTree } from "../cache/layout.ts"
import { isLinked } from "../cache/place.ts"
import { readReceipt } from "../cache/receipt.ts"
import { listWanted } from "../cache/trees.ts"
import { toPluginId } from "../config/plugin-list.ts"
import type { Job } from "./job.ts"
import { toListedIds } from "./remove.ts"
import { setUp } from "./setup.ts"

/** Resolves listed packages again, which no host ever does: its `@latest` stays at what was latest on the first day. */
export async function update(names: string[], job: Job): Promise<void> {
  const wanted = job.hosts.flatMap((host) => listWanted(host, configLayers(host, job)))
  const listed = wanted.map(({ spec }) => toPluginId(spec, job.cwd))
  const ids = toListedIds(names, listed, job)
  await setUp(job, (request) => {
    if (ids.length && !ids.includes(toPluginId(request.spec, job.cwd))) return undefined
    const tree = findInstalledTree(request.host, request.spec, request.role, job.env)
    // A link is always up to date: it leads to the user's folder, or from a provider to the plugin of that name.
    if (tree && isLinked(tree)) return undefined
    return { ...request, fresh: true, latest: true, onBehalf: tree && readReceipt(tree.root)?.onBehalf }
  })
}
