// OpenCode 1.x walks its plugins a second time, with a v2 context of its own. Its `aisdk` hooks never see a prompt,
// but what its other domains hold is in use: a reference reaches the system prompt. Kilo's copy of it has no effect.

import type { Plugin } from "@opencode-ai/plugin/v2/promise"
import { getMessage } from "../../../profiles/error.ts"
import type { PluginContext } from "../../plugin/context.ts"
import type { PluginModule } from "../../plugin/read-module.ts"
import { shared } from "../../process/shared-state.ts"
import { HOST_DOMAINS, type PromiseV2Context, type PromiseV2Plugin, type Registration } from "./types.ts"

/** One loader call comes for each project that is opened, and most plugins never need it. */
const MAX_WAITING = 16

/** Either loader can come first, and each may have a copy of the plugin and of the runtime. */
interface LoaderHandshake {
  isNeeded: boolean
  waiting: (() => Promise<void>)[]
}

/** The second loader's call. A plugin that OCP can serve alone is spared it, so that its `setup` runs once. */
export async function setupInSecondLoader(
  module: PluginModule,
  plugin: PluginContext,
  context: unknown,
): Promise<void> {
  async function run(): Promise<void> {
    try {
      await module.definition?.setup?.(context as never)
    } catch (error) {
      plugin.report.problem("second-loader", `its setup failed in the host's v2 loader: ${getMessage(error)}`)
    }
  }
  const handshake = getHandshake(plugin)
  // Beside a classic half, OCP does not run `setup` at all.
  if (handshake.isNeeded || module.servers.length) return run()
  handshake.waiting = [...handshake.waiting, run].slice(-MAX_WAITING)
}

/** The plugin as OCP runs it on OpenCode 1.x. Once it uses a domain, it also runs in the second loader, as without OCP. */
export function alsoInSecondLoader(promisePlugin: PromiseV2Plugin, plugin: PluginContext): PromiseV2Plugin {
  function release(domain: string): void {
    plugin.report.note("promise-v2-left-to-host", `the host runs its setup again, for ctx.${domain}`)
    const handshake = getHandshake(plugin)
    handshake.isNeeded = true
    for (const run of handshake.waiting.splice(0)) void run()
  }

  function createContext(context: PromiseV2Context): PromiseV2Context {
    const domains = HOST_DOMAINS.map((name) => {
      const transform = (callback: never): Promise<Registration> => {
        release(name)
        return context[name].transform(callback)
      }
      return [name, { ...context[name], transform }]
    })
    const add = (child: Plugin): Promise<void> => context.plugin.add(alsoInSecondLoader(child, plugin) as Plugin)
    return { ...context, ...Object.fromEntries(domains), plugin: { ...context.plugin, add } }
  }

  return { id: promisePlugin.id, setup: (context) => promisePlugin.setup(createContext(context)) }
}

function getHandshake({ name }: PluginContext): LoaderHandshake {
  return shared(`promise-v2.handshake.1 ${name}`, () => ({ isNeeded: false, waiting: [] }))
}
