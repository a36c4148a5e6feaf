import type { Config, Hooks } from "@opencode-ai/plugin"
import type { PluginContext } from "../plugin/context.ts"

/** Has the providers that a config names by file adopted. The code for it is loaded only when there is one. */
export async function adoptConfiguredProviders(config: Config, plugin: PluginContext): Promise<void> {
  for (const provider of Object.values(config.provider ?? {})) {
    for (const holder of [provider, ...Object.values(provider?.models ?? {}).map((model) => model?.provider)]) {
      if (!holder?.npm?.startsWith("file:")) continue
      holder.npm = (await import("../adapters/provider/redirect.ts")).redirected(holder.npm, plugin)
    }
  }
}

/** A plugin may name a file of its own as a provider, which goes around the package's provider entry. */
export function withAdoptedProviders(hooks: Hooks, plugin: PluginContext): Hooks {
  const { config, provider } = hooks
  if (!config && !provider?.models) return hooks
  const added: Hooks = {}
  if (config) {
    added.config = async (value) => {
      await config.call(hooks, value)
      // Some plugins settle their tools only now.
      Object.assign(wrapped, hooks, added)
      await adoptConfiguredProviders(value, plugin)
    }
  }
  if (provider?.models) {
    const list = provider.models.bind(provider)
    const models: typeof list = async (...args) => {
      const [found, { redirected }] = await Promise.all([list(...args), import("../adapters/provider/redirect.ts")])
      for (const model of Object.values(found ?? {}))
        if (model.api?.npm) model.api.npm = redirected(model.api.npm, plugin)
      return found
    }
    added.provider = { ...provider, models }
  }
  const wrapped: Hooks = { ...hooks, ...added }
  return wrapped
}
