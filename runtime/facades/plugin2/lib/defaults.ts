// The records that OpenCode 2.x starts from when a plugin creates an agent, a provider or a model.

import type { AgentInfo, ModelInfo, ProviderInfo } from "../../../opencode2/context.ts"

export function defaultAgent(id: string): AgentInfo {
  return {
    id,
    name: id,
    request: { settings: {}, headers: {}, body: {} },
    mode: "primary",
    hidden: false,
    permissions: [
      { action: "*", resource: "*", effect: "allow" },
      { action: "read", resource: "*.env", effect: "ask" },
      { action: "read", resource: "*.env.*", effect: "ask" },
      { action: "read", resource: "*.env.example", effect: "allow" },
    ],
  }
}

export function emptyProvider(id: string): ProviderInfo {
  return { id, name: id, activation: "auto", package: "" }
}

export function defaultModel(providerID: string, id: string): ModelInfo {
  return {
    id,
    modelID: id,
    providerID,
    name: id,
    capabilities: defaultCapabilities(),
    variants: [],
    time: { released: 0 },
    cost: [],
    status: "active",
    enabled: true,
    limit: { context: 200_000, output: 32_000 },
  }
}

export function defaultCapabilities(): ModelInfo["capabilities"] {
  return { tools: true, input: ["text", "image"], output: ["text"] }
}
