import type { Provider } from "@opencode-ai/sdk/v2"
import type { ProviderRecord } from "../../../../opencode2/context.ts"
import { type Fields, texts } from "../../../../util/plain.ts"
import { readCurrentConfig } from "../../config/read.ts"
import type { AdapterContext } from "../../context.ts"
import { listProviders } from "../../shapes/models.ts"
import { describeCatalogProvider } from "../../shapes/providers.ts"
import type { Routes } from "../routes.ts"

/** What makes a model its provider's default on OpenCode 1.x, weakest first. */
const FAVOURITES = ["gpt-5", "claude-sonnet-4", "big-pickle", "gemini-3-pro"]

export const PROVIDERS: Routes = {
  async "GET /config/providers"(adapter) {
    const providers = await listProviders(adapter)
    return { providers, default: chooseDefaults(providers) }
  },

  async "GET /provider"(adapter) {
    const readCatalog = await adapter.once(watchCatalog)
    const [usable, config, { data: integrations }] = await Promise.all([
      listProviders(adapter),
      readCurrentConfig(adapter),
      adapter.context.integration.list(),
    ])
    const isAllowed = (id: string): boolean =>
      (texts(config.enabled_providers)?.includes(id) ?? true) && !texts(config.disabled_providers)?.includes(id)
    const catalog = readCatalog()
      .filter(({ provider }) => isAllowed(provider.id))
      .map((record) => {
        const { id, integrationID = id } = record.provider
        return describeCatalogProvider(
          record,
          integrations.find((each) => each.id === integrationID),
        )
      })
    const all = [...new Map([...catalog, ...usable].map((provider) => [provider.id, provider])).values()]
    return { all, default: chooseDefaults(all), connected: usable.map(({ id }) => id) }
  },
}

/** The host lists only usable providers, but shows its whole catalog to a transform whenever it builds that list. */
async function watchCatalog(adapter: AdapterContext): Promise<() => readonly ProviderRecord[]> {
  let catalog: readonly ProviderRecord[] = []
  await adapter.transform("catalog lookup", adapter.context.provider, (editor) => {
    catalog = editor.list()
  })
  return () => catalog
}

function chooseDefaults(providers: Provider[]): Fields {
  const rank = (id: string): number => 2 * FAVOURITES.findIndex((name) => id.includes(name)) + +id.includes("latest")
  const choose = ({ models }: Provider): string | undefined =>
    Object.keys(models).sort((one, other) => rank(other) - rank(one) || (one < other ? 1 : -1))[0]
  return Object.fromEntries(providers.map((provider) => [provider.id, choose(provider)]))
}
