// The drafts of agents and of the catalog, on the editors of 2.x.

import { isDeepStrictEqual } from "node:util"
import type { AgentDraft, CatalogDraft, CatalogProviderRecord } from "@opencode-ai/plugin/v2/promise"
import type { AgentV2Info, ModelV2Info, ProviderV2Info } from "@opencode-ai/sdk/v2"
import { pick, pickBy } from "es-toolkit/object"
import { toEarlyAgent, toEarlyModel, toEarlyProvider } from "../../convert/early-api.ts"
import { toV2Action } from "../../convert/permissions.ts"
import { toNpmName, toPackageSetting } from "../../opencode2/aisdk.ts"
import type { AgentInfo, Editor, ModelInfo, ProviderInfo, ProviderRecord } from "../../opencode2/context.ts"
import { defined } from "../../util/plain.ts"
import type { Outline } from "./transforms.ts"

const EDITOR = { list: true, get: true, update: true, remove: true } as const
export const AGENT_OUTLINE: Outline = { ...EDITOR, default: true }
export const CATALOG_OUTLINE: Outline = { provider: EDITOR, model: { ...EDITOR, default: { get: true, set: true } } }

export type DefaultModel = ReturnType<CatalogDraft["model"]["default"]["get"]>

/** Shows a plugin its form of a record, and gives the fields that it has changed. */
function findEdits<View extends object>(shown: object, edit: (view: View) => void): Partial<View> {
  // The host's record may be a proxy, which `structuredClone` refuses.
  const [view, before] = [shown, shown].map((each) => JSON.parse(JSON.stringify(each)))
  edit(view)
  return pickBy(view, (value, key) => !isDeepStrictEqual(value, before[key])) as Partial<View>
}

export function toAgentDraft(editor: Editor<"agent">): AgentDraft {
  const show = (agent: AgentInfo): AgentV2Info => toEarlyAgent(agent) as AgentV2Info
  return {
    list: () => editor.list().map(show),
    get: (id) => [editor.get(id) ?? []].flat().map(show)[0],
    default: (id) => editor.default(id),
    remove: (id) => editor.remove(id),
    update: (id, edit) =>
      editor.update(id, (agent) => {
        const { request, permissions, ...same } = findEdits(show(agent), edit)
        Object.assign(agent, same)
        Object.assign(agent.request, request)
        if (permissions) agent.permissions = permissions.map((rule) => ({ ...rule, action: toV2Action(rule.action) }))
      }),
  }
}

/** The default model belongs to another editor of 2.x, so the choice is left in `chosen`. */
export function toCatalogDraft(editor: Editor<"provider">, chosen: { model?: DefaultModel }): CatalogDraft {
  const showModel = (model: ModelInfo): ModelV2Info => toEarlyModel(model) as ModelV2Info
  const show = ({ provider, models }: ProviderRecord): CatalogProviderRecord => ({
    provider: toEarlyProvider(provider) as ProviderV2Info,
    models: new Map([...models].map(([id, model]) => [id, showModel(model)])),
  })

  function updateProvider(id: string, edit: (provider: ProviderV2Info) => void): void {
    const isNew = !editor.get(id)
    editor.update(id, (provider) => {
      const { api, request, disabled, ...same } = findEdits(toEarlyProvider(provider), edit)
      Object.assign(provider, pick(same, ["name", "integrationID"]))
      applyClient(provider, api, request)
      // Promise v2 has no provider that waits to be switched on.
      if (disabled || isNew) provider.activation = disabled ? "disabled" : "enabled"
      if (isNew && api?.type === "aisdk") provider.package = toPackageSetting(api.package)
    })
  }

  function updateModel(providerID: string, id: string, edit: (model: ModelV2Info) => void): void {
    editor.models.update(providerID, id, (model) => {
      const { api, request, variants, ...same } = findEdits(toEarlyModel(model), edit)
      Object.assign(model, same)
      applyClient(model, api, request)
      if (api) model.modelID = api.id
      if (variants) model.variants = variants.map(({ body, ...variant }) => ({ ...variant, settings: body as never }))
    })
  }

  return {
    provider: {
      list: () => editor.list().map(show),
      get: (id) => [editor.get(id) ?? []].flat().map(show)[0],
      update: updateProvider,
      remove: (id) => editor.remove(id),
    },
    model: {
      get: (providerID, id) => [editor.get(providerID)?.models.get(id) ?? []].flat().map(showModel)[0],
      update: updateModel,
      remove: (providerID, id) => editor.models.remove(providerID, id),
      default: {
        get: () => chosen.model,
        set(providerID, modelID) {
          chosen.model = { providerID, modelID }
        },
      },
    },
  }
}

function applyClient(
  record: ModelInfo | ProviderInfo,
  api: ProviderV2Info["api"] | undefined,
  request: ProviderV2Info["request"] | undefined,
): void {
  // Promise v2 keeps a provider's key in the body, from where its host takes it before sending.
  const { apiKey, ...body } = request?.body ?? {}
  if (request) Object.assign(record, { headers: request.headers, body })
  if (api?.type === "aisdk" && api.package !== toNpmName(record.package)) record.package = toPackageSetting(api.package)
  const settings = defined({ ...api?.settings, baseURL: api?.url ?? api?.settings?.baseURL, apiKey })
  if (Object.keys(settings).length) record.settings = { ...record.settings, ...settings } as never
}
