import type { Config, Hooks, Plugin } from "@opencode-ai/plugin"
import type { Guest } from "./guest.ts"
import { mergeHooks } from "./merge-hooks.ts"
import { type Namespace, type PluginModule, readModule } from "./module.ts"
import { isRecord } from "./vocabulary.ts"

/** The one export that every host accepts. A classic host calls `server`, and OpenCode 2.x calls `setup`. */
export interface Entry {
  id: string
  server: Plugin
  setup?: (context: unknown) => Promise<unknown>
  effect?: unknown
}

/** Imports a plugin and stands between it and the host. Each bridge is loaded only by the plugins that need it. */
export async function adaptPlugin(guest: Guest, load: () => Promise<Namespace>): Promise<Entry> {
  const module = await load()
    .then(readModule)
    .catch((error: unknown) => void guest.report.failed(error))
  const { definition } = module ?? {}
  const id = module?.id ?? guest.name

  const server: Plugin = async (input, options) => {
    guest.report.showWith((message) =>
      input.client.tui.showToast({ body: { title: "OCP", message, variant: "warning" } }),
    )
    const servers = module ? await reporting(guest, () => serversFor(module, guest)) : []
    const adapt = guest.dialect === "native" ? undefined : (await import("./classic/index.ts")).adaptClassic
    const started: Hooks[] = []
    for (const each of servers) started.push(await (adapt?.(each, guest) ?? each)(input, options))
    return mergeHooks(started)
  }

  async function setup(context: unknown): Promise<unknown> {
    // The second loader of OpenCode 1.x and Kilo calls `setup` too, beside `server`, with a context that has no `app`.
    if (!module || !isRecord(context) || !context.app) return undefined
    return reporting(guest, () => setUp(module, guest, context))
  }

  if (definition?.effect && guest.dialect !== "promise-v2" && guest.host.pluginApi === "2.x") {
    guest.report.loaded([])
    return { id, server, effect: definition.effect }
  }
  return { id, server, setup }
}

async function serversFor({ servers, definition }: PluginModule, guest: Guest): Promise<Plugin[]> {
  if (servers.length) return servers.map((server) => supervised(server, guest))
  if (!definition) throw new Error("it exports no plugin function")
  const server =
    guest.dialect === "promise-v2"
      ? (await import("./promise-v2/index.ts")).servePromiseV2(definition, guest)
      : (await import("./v2-on-classic/index.ts")).serveV2(definition, guest)
  return [supervised(server, guest)]
}

async function setUp({ servers, definition }: PluginModule, guest: Guest, context: object): Promise<unknown> {
  if (!definition) {
    if (!servers.length) throw new Error("it exports no plugin function")
    const { setupClassic } = await import("./classic-on-v2/index.ts")
    return setupClassic(
      servers.map((server) => supervised(server, guest)),
      guest,
      context,
    )
  }
  const cleanup =
    guest.dialect === "promise-v2"
      ? await (await import("./promise-v2/index.ts")).setupPromiseV2(definition, guest, context)
      : await definition.setup?.(context as never)
  guest.report.loaded([])
  return cleanup
}

/** Records what a plugin function returned. One that throws costs only its own hooks, as on a host. */
function supervised(server: Plugin, guest: Guest): Plugin {
  return async (input, options) => {
    try {
      const hooks: unknown = await server(input, options)
      if (!isRecord(hooks)) return {}
      guest.report.loaded(Object.keys(hooks).filter((name) => hooks[name]))
      return guest.providerShim && hooks.config ? withProviders(hooks, guest) : hooks
    } catch (error) {
      guest.report.failed(error)
      return {}
    }
  }
}

/** A plugin may name a file of its own as a provider, which goes around the package's provider entry. */
function withProviders(hooks: Hooks, guest: Guest): Hooks {
  const redirect = async (config: Config): Promise<void> => {
    const named = Object.values(config.provider ?? {}).some((provider) => provider?.npm?.startsWith("file:"))
    if (named) await (await import("./provider/redirect.ts")).redirectProviders(config, guest)
  }
  return mergeHooks([hooks, { config: redirect }])
}

async function reporting<T>(guest: Guest, action: () => Promise<T>): Promise<T> {
  try {
    return await action()
  } catch (error) {
    guest.report.failed(error)
    throw error
  }
}
