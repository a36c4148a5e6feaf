import type { Plugin } from "@opencode-ai/plugin"
import { adaptClassic, guardNative } from "../adapters/classic-on-fork/index.ts"
import type { Guest } from "../plugin/context.ts"
import type { Definition, PluginModule } from "../plugin/read-module.ts"
import { showToasts } from "../report/reporter.ts"
import { supervised } from "./supervise.ts"

/** The functions that a classic host is given for a module. One that failed to load keeps one, to tell the user through. */
export function createServers(module: PluginModule | undefined, guest: Guest): Plugin[] {
  const { servers = [], definition } = module ?? {}
  const own = servers.length ? servers : definition ? [bridged(definition, guest)] : []
  const adapted = supervised(own, guest).map((server) =>
    guest.dialect === "native" ? guardNative(server, guest) : adaptClassic(server, guest),
  )
  return (adapted.length ? adapted : [async () => ({})]).map((server) => (input, options) => {
    showToasts(guest.report, input)
    return server(input, options)
  })
}

/** A `{ id, setup }` plugin as a function written for OpenCode 1.x. */
function bridged(definition: Definition, guest: Guest): Plugin {
  // The Effect flavour of Promise v2 is run by the host's own second loader, or not at all.
  if (guest.dialect === "promise-v2" && !definition.setup && guest.host.capabilities.effectV2) return async () => ({})
  let server: Promise<Plugin> | undefined
  return async (input, options) => {
    server ??=
      guest.dialect === "promise-v2"
        ? import("../adapters/promise-v2/index.ts").then(({ servePromiseV2 }) => servePromiseV2(definition, guest))
        : import("../adapters/2x-on-classic/index.ts").then(({ serveV2 }) => serveV2(definition, guest))
    return (await server)(input, options)
  }
}
