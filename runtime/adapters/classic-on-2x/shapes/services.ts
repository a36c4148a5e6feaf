import { findService, noteServices, watchServices } from "../../../opencode2/workarounds/services.ts"
import { interceptMethod } from "../../../process/host-services.ts"
import { reportPatch } from "../../../process/self-check.ts"
import type { Interceptor } from "../../../process/wrap.ts"
import { fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** For `adapter.once`. After this, `findService` and `callService` work from the time that every plugin is set up. */
export async function findServices(adapter: AdapterContext): Promise<void> {
  const note = (): void => noteServices(adapter.context)
  // A list that someone asks for as the plugins start is rebuilt in that caller's fiber, which has few services or none.
  // So several lists are watched, and a prompt's fiber makes up for the rest.
  const { agent, command, skill, session } = adapter.context
  const watched = [agent, command, skill].map((list) => adapter.transform<unknown>("service lookup", list, note))
  await Promise.all([...watched, session.hook("prompt", note)])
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
