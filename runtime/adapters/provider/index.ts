import type { PluginContext } from "../../plugin/context.ts"
import type { Namespace } from "../../plugin/read-module.ts"
import { ADOPTED, forward, hasMethod, whenSettled } from "./forward.ts"
import { followingOptions } from "./in-project.ts"
import { wrapMethods } from "./model.ts"
import type { Model } from "./types.ts"

/** The provider factory that a host would take from this module, with its models adopted. */
export function adaptProvider(original: Namespace, plugin: PluginContext): unknown {
  const factory = findFactory(original)
  if (typeof factory !== "function" || !adopts(plugin)) return factory
  return followingOptions(forward(factory, { result: whenSettled((made) => adoptProvider(made, plugin)) }))
}

/** Hosts take the first export, in alphabetical order, whose name starts with `create`. */
export function findFactory(exports: Namespace): unknown {
  const [name] = Object.keys(exports)
    .filter((name) => name.startsWith("create"))
    .sort()
  return name && exports[name]
}

/** Whatever has `doStream` is adopted, once. Any other value comes back as it is. */
export function adoptModel<T>(model: T, plugin: PluginContext): T {
  if (!adopts(plugin) || !hasMethod(model, "doStream") || Reflect.get(model, ADOPTED) === true) return model
  return forward(model, { members: wrapMethods(model as T & Model, plugin) })
}

/** Adopts the models that a provider gives, by a call or by any of its methods. */
export function adoptProvider(made: unknown, plugin: PluginContext): unknown {
  const provides = typeof made === "function" || ["languageModel", "chat"].some((name) => hasMethod(made, name))
  if (!provides || hasMethod(made, "doStream")) return adoptModel(made, plugin)
  return forward(made as object, { result: whenSettled((model) => adoptModel(model, plugin)) })
}

export function adopts(plugin: PluginContext): boolean {
  return plugin.providerShim && plugin.host.pluginApi !== "none"
}
