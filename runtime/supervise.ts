import type { Config, Hooks, Plugin } from "@opencode-ai/plugin"
import type { Guest } from "./guest.ts"
import { mergeHooks } from "./merge-hooks.ts"
import { isRecord } from "./vocabulary.ts"

/** Records what a plugin function returned. One that throws costs only its own hooks, as on a host. */
export function supervised(server: Plugin, guest: Guest): Plugin {
  return async (input, options) => {
    try {
      const hooks: unknown = await server(input, options)
      if (!isRecord(hooks)) return {}
      guest.report.loaded(Object.keys(hooks).filter((name) => hooks[name]))
      return guest.providerShim ? withAdoptedProviders(hooks, guest) : hooks
    } catch (error) {
      guest.report.failed(error)
      return {}
    }
  }
}

/** Has the providers that a config names by file adopted. The code for it is loaded only when there is one. */
export async function adoptProvidersOf(config: Config, guest: Guest): Promise<void> {
  const providers = Object.values(config.provider ?? {})
  const holders = providers.flatMap((each) => [
    each,
    ...Object.values(each?.models ?? {}).map((model) => model?.provider),
  ])
  if (!holders.some((holder) => holder?.npm?.startsWith("file:"))) return
  await (await import("./entry-provider.ts")).redirectProviders(config, guest)
}

/** A plugin may name a file of its own as a provider, which goes around the package's provider entry. */
function withAdoptedProviders(hooks: Hooks, guest: Guest): Hooks {
  const { config, provider } = hooks
  const added: Hooks = config ? { config: (value) => adoptProvidersOf(value, guest) } : {}
  if (provider?.models) {
    const list = provider.models.bind(provider)
    const models: typeof list = async (...args) => {
      const [found, { redirected }] = await Promise.all([list(...args), import("./entry-provider.ts")])
      for (const model of Object.values(found ?? {}))
        if (model.api?.npm) model.api.npm = redirected(model.api.npm, guest)
      return found
    }
    added.provider = { ...provider, models }
  }
  return config || added.provider ? mergeHooks([hooks, added]) : hooks
}
