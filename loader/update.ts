import { configLayers } from "../runtime/config-layers.ts"
import { installedTree } from "./cache.ts"
import type { Job } from "./job.ts"
import { receiptOf } from "./placement.ts"
import { idOf } from "./plugin-list.ts"
import { assertListed } from "./remove.ts"
import { setUp } from "./setup.ts"
import { wantedBy } from "./trees.ts"

/** Resolves listed packages again, which no host ever does: its `@latest` stays at what was latest on the first day. */
export async function update(names: string[], job: Job): Promise<void> {
  const ids = names.map((name) => idOf(name, job.cwd))
  const wanted = job.hosts.flatMap((host) => wantedBy(host, configLayers(host, job)))
  assertListed(
    ids,
    wanted.map(({ spec }) => idOf(spec, job.cwd)),
    job,
  )
  await setUp(job, {
    select(order) {
      if (ids.length && !ids.includes(idOf(order.spec, job.cwd))) return undefined
      const tree = installedTree(order.host, order.spec, order.role, job.env)
      return { ...order, fresh: true, onBehalf: tree && receiptOf(tree.root)?.onBehalf }
    },
  })
}
