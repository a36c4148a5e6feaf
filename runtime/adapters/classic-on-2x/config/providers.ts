import { applyModel, applyOptions } from "../../../convert/model-config.ts"
import { parseModel } from "../../../convert/models.ts"
import { toNpmName, toPackageSetting } from "../../../opencode2/aisdk.ts"
import type { Editor, ModelInfo } from "../../../opencode2/context.ts"
import { type Fields, fields, isLive, records, text, texts } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { transformLast } from "../workarounds/after-user-config.ts"
import { serveLiveOptions } from "../workarounds/live-options.ts"
import type { Edit } from "./read.ts"

export async function serveProviders(adapter: AdapterContext, { user, after, changed }: Edit): Promise<void> {
  const { context } = adapter
  const providers = records(changed.provider)
  const whole = (id: string): Fields => fields(fields(after.provider)[id])

  await adapter.transform("provider setting", context.provider, (editor) => {
    for (const [id, config] of providers) editProvider(editor, id, config, whole(id))
  })
  await adapter.transform("provider setting", context.integration, (editor) => {
    for (const [id, config] of providers) {
      const [names, name] = [texts(config.env), text(config.name)]
      if (!editor.get(id)) editor.method.update({ integrationID: id, method: { type: "key", label: "API key" } })
      if (names?.length) editor.method.update({ integrationID: id, method: { type: "env", names } })
      if (name) editor.update(id, (integration) => Object.assign(integration, { name }))
    }
  })

  const [only, never] = [texts(changed.enabled_providers), texts(changed.disabled_providers)]
  const chosen = parseModel(changed.model)
  await adapter.transform("model setting", context.model, (editor) => {
    if (chosen) editor.default.set(chosen.providerID, chosen.id)
    for (const { providerID, id, package: own } of editor.list()) {
      const config = fields(fields(changed.provider)[providerID])
      const edit = (settings: Partial<ModelInfo>) =>
        editor.update(providerID, id, (model) => Object.assign(model, settings))
      const unlisted = texts(config.whitelist)?.includes(id) === false || texts(config.blacklist)?.includes(id)
      if (unlisted || only?.includes(providerID) === false || never?.includes(providerID)) edit({ enabled: false })
      // The host puts the user's `npm` back, but a file that OCP stands in for is still the user's choice.
      const npm = text(config.npm)
      const theirs = text(fields(fields(user.provider)[providerID]).npm)
      if (!own && npm?.startsWith("file:") && theirs?.startsWith("file:")) edit({ package: toPackageSetting(npm) })
    }
  })

  await overrideUser(adapter, user, providers)
  if (chosen && user.model) {
    await transformLast(adapter, "model setting", context.model, (editor) =>
      editor.default.set(chosen.providerID, chosen.id),
    )
  }

  for (const [id, config] of providers) {
    const live = Object.fromEntries(Object.entries(fields(config.options)).filter(([, value]) => isLive(value)))
    if (Object.keys(live).length) await serveLiveOptions(adapter, id, async () => ({ options: live }))
  }
}

/** The options and models of the providers that the user's config has too. */
async function overrideUser(adapter: AdapterContext, user: Fields, providers: [string, Fields][]): Promise<void> {
  const getOwn = (id: string): Fields => fields(fields(user.provider)[id])
  const tuned = providers.filter(([id, { options }]) => options && getOwn(id).options)
  if (tuned.length) {
    await transformLast(adapter, "provider setting", adapter.context.provider, (editor) => {
      for (const [id, { options }] of tuned) editor.update(id, (provider) => applyOptions(provider, fields(options)))
    })
  }
  const models = providers.flatMap(([providerID, config]) =>
    records(config.models).flatMap(([id, model]) =>
      id in fields(getOwn(providerID).models) ? { providerID, id, model } : [],
    ),
  )
  if (!models.length) return
  await transformLast(adapter, "model setting", adapter.context.model, (editor) => {
    for (const { providerID, id, model } of models) {
      const npm = text(getOwn(providerID).npm) ?? toNpmName(editor.provider.get(providerID)?.provider.package)
      if (editor.get(providerID, id)) editor.update(providerID, id, (info) => applyModel(info, model, npm))
    }
  })
}

/** `config` is what the plugin changed, and `whole` the entry that came of it. */
function editProvider(editor: Editor<"provider">, id: string, config: Fields, whole: Fields): void {
  const known = editor.get(id)?.provider.package
  const npm = text(whole.npm) ?? toNpmName(known)
  editor.update(id, (provider) => {
    provider.activation = "enabled"
    provider.name = text(config.name) ?? provider.name
    applyOptions(provider, { ...(text(config.api) && { baseURL: config.api }), ...fields(config.options) })
    if (!known || config.npm) provider.package = toPackageSetting(npm)
  })
  for (const [modelID, model] of records(config.models)) {
    editor.models.update(id, modelID, (info) => applyModel(info, model, npm))
  }
}
