import type { Hooks, Plugin } from "@yarnpkg/core"
import { createFetcher } from "./fetcher.ts"
import { createHooks } from "./hooks.ts"
import { patchPublishedPackages } from "./patch.ts"
import { createResolver } from "./resolver.ts"
import { loadYarn, type Require } from "./yarn.ts"

export const name = "ocp"

/** Yarn hands a plugin its own modules through `require`. A plugin of your own can spread this into its result. */
export function factory(require: Require): Plugin<Hooks> {
  const yarn = loadYarn(require)
  patchPublishedPackages(require, yarn)
  return { resolvers: [createResolver(yarn)], fetchers: [createFetcher(yarn)], hooks: createHooks(yarn) }
}
