import { findService, noteServices, watchServices } from "../../../opencode2/workarounds/services.ts"
import { interceptMethod } from "../../../process/host-services.ts"
import { reportPatch } from "../../../process/self-check.ts"
import type { Interceptor } from "../../../process/wrap.ts"
import { fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** For `adapter.once`. After this, `findService` and `callService` work from the time that every plugin is set up. */
export function findServices(adapter: AdapterContext): Promise<void> {
  return adapter.transform("service lookup", adapter.context.command, () => noteServices(adapter.context))
}

/**
 * Sees the calls of a method of the host's, such as `Command.execute`, until the plugin is unloaded. `loss` says what
 * the user goes without if this release has no such method. Without one, nothing is reported.
 */
export async function interceptService(
  adapter: AdapterContext,
  path: string,
  interceptor: Interceptor,
  loss?: string,
): Promise<void> {
  const [name = "", ...members] = path.split(".")
  const method = members.pop() ?? ""
  let wrapped: { holder: object; restore(): void } | undefined
  const stopWatching = watchServices(adapter.context, () => {
    const holder = members.reduce((parent, key) => fields(parent[key]), findService(adapter.context, name) ?? {})
    if (holder === wrapped?.holder || typeof holder[method] !== "function") return
    wrapped?.restore()
    wrapped = { holder, restore: interceptMethod(holder, method, interceptor) }
  })
  adapter.onClose(() => {
    stopWatching()
    wrapped?.restore()
  })
  await adapter.once(findServices)
  if (!loss) return
  await adapter.context.session.hook("prompt", () => {
    if (!wrapped) reportPatch(adapter.plugin.report, "host-service", loss)
  })
}
