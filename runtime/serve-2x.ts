import type { Guest } from "./guest.ts"
import { type PluginModule, readModule } from "./module.ts"
import type { Load } from "./plugin.ts"
import { supervised } from "./supervise.ts"
import type { Context } from "./v2/context.ts"
import { succeed } from "./v2/lodging.ts"
import { showNotices } from "./v2/notices.ts"
import { instancesOf } from "./v2/workplace.ts"

/** A package that has a 2.x half of its own keeps it, in whichever file it lies. */
export async function importOn2x(guest: Guest, load: Load, loadOn2x?: Load): Promise<PluginModule> {
  const own = await loadOn2x?.().then(readModule, () => undefined)
  if (own?.definition) return own
  const instances = instancesOf(guest.root, load)
  return { ...readModule(await instances.first), instanceFor: (directory) => instances.for(directory).then(readModule) }
}

/** It never throws: the host would drop the plugin without a word, and the warning with it. */
export async function setUp(module: PluginModule | undefined, guest: Guest, context: Context): Promise<unknown> {
  showNotices(context, guest)
  if (!module) return undefined
  try {
    await succeed(context, guest.name)
    const { definition } = module
    if (!definition) {
      const { servers } = (await module.instanceFor?.(context.location.directory)) ?? module
      const { setupClassic } = await import("./classic-on-v2/index.ts")
      return await setupClassic(supervised(servers, guest), guest, context)
    }
    const cleanup =
      guest.dialect === "promise-v2"
        ? await (await import("./promise-v2/index.ts")).setupPromiseV2(definition, guest, context)
        : await definition.setup?.(context as never)
    guest.report.loaded([])
    return cleanup
  } catch (error) {
    guest.report.failed(error)
    return undefined
  }
}
