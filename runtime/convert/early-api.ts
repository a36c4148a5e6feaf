// Records of OpenCode 2.x in the early forms that the routes under `/api` of OpenCode 1.x give.

import { toNpmName } from "../opencode2/aisdk.ts"
import type { AgentInfo, ModelInfo, ProviderInfo } from "../opencode2/context.ts"
import { type Fields, text } from "../util/plain.ts"
import { parseModel } from "./models.ts"
import { toClassicAction } from "./permissions.ts"

export function toEarlyAgent({ name: _name, request: { headers, body }, permissions, ...agent }: AgentInfo): Fields {
  return {
    ...agent,
    request: { headers, body },
    permissions: permissions.map((rule) => ({ ...rule, action: toClassicAction(rule.action) })),
  }
}

export function toEarlyCommand({ name, template, description, agent, model, subtask }: Fields): Fields {
  const entries = Object.entries({ name, template, description, agent, model: parseModel(model), subtask })
  return Object.fromEntries(entries.filter(([, value]) => value !== null))
}

function toApi({ package: client, settings: all }: ModelInfo | ProviderInfo): Fields {
  const { baseURL, provider: _name, ...settings } = all ?? {}
  return { type: "aisdk", package: toNpmName(client), url: text(baseURL), settings }
}

const toRequest = ({ headers = {}, body = {} }: Pick<ModelInfo, "headers" | "body">): Fields => ({ headers, body })

export function toEarlyProvider(provider: ProviderInfo): Fields {
  const { id, name, integrationID } = provider
  const other = integrationID === id ? undefined : integrationID
  return { id, integrationID: other, name, api: toApi(provider), request: toRequest(provider) }
}

export function toEarlyModel(model: ModelInfo): Fields {
  const { id, providerID, family, name, capabilities, time, cost, status, enabled, limit } = model
  const { tools, input, output } = capabilities
  return {
    ...{ id, providerID, family, name, time, cost, status, enabled, limit },
    api: { id: model.modelID, ...toApi(model) },
    capabilities: { tools, input, output },
    request: toRequest(model),
    variants: model.variants.map((variant) => ({
      id: variant.id,
      ...toRequest({ ...variant, body: { ...variant.settings, ...variant.body } }),
    })),
  }
}
