import type { Hooks } from "@opencode-ai/plugin"
import { defaultModel } from "../../../facades/plugin2/lib/defaults.ts"
import { toPackageSetting } from "../../../opencode2/aisdk.ts"
import type * as V2 from "../../../opencode2/context.ts"
import { type Fields, json } from "../../../util/plain.ts"
import type { ModelInfo, PromiseV2Context } from "../../promise-v2/types.ts"
import type { AdapterContext } from "../context.ts"

/** The `aisdk` hooks. They are those of Promise v2 with another record of the model, so its adapter carries them. */
export async function createAisdkHooks({ id, registry, plugin, input }: AdapterContext): Promise<Hooks> {
  if (!registry.has("aisdk.sdk") && !registry.has("aisdk.language")) return {}
  async function setup({ aisdk }: PromiseV2Context): Promise<void> {
    await aisdk.sdk(async (event) => {
      const shown = {
        package: event.package,
        options: event.options,
        sdk: event.sdk,
        model: toModel(event.model as ModelInfo, event.options),
      }
      await registry.run("aisdk.sdk", shown)
      event.sdk = shown.sdk
    })
    await aisdk.language(async (event) => {
      const shown = Object.create(event, { model: { value: toModel(event.model as ModelInfo, event.options) } })
      await registry.run("aisdk.language", shown)
      event.language = shown.language
    })
  }
  return (await import("../../promise-v2/on-classic.ts")).serveOnClassic({ id, setup }, plugin)(input)
}

function toModel(
  { providerID, id, name, api, capabilities, limit, request }: ModelInfo,
  { name: _name, ...options }: Fields,
): V2.ModelInfo {
  const known = {
    name,
    capabilities,
    limit,
    modelID: api.id,
    package: toPackageSetting(api.package),
    settings: { ...json(options), ...api.settings },
  }
  return { ...defaultModel(providerID, id), ...known, ...request }
}
