// The real package exports Effect schemas. Plugins use them to build values, so only the constructors are here,
// and they check nothing.

import type { AgentInfo, ModelInfo, ModelRef, ProviderInfo, SkillInfo } from "../../../opencode2/context.ts"
import { defaultAgent, defaultCapabilities, defaultModel, emptyProvider } from "./defaults.ts"
import { partial } from "./partial.ts"
import { ToolError } from "./tool-error.ts"

interface Maker<Value = unknown> {
  make<Given extends Value>(value: Given): Given
  new <Given extends Value & object>(value: Given): Given
}

export const Agent = namespace("Agent", ["ID", "Name", "Color"], {
  Info: schema<AgentInfo, { default: typeof defaultAgent }>("Agent.Info", { default: defaultAgent }),
})

export const Model = namespace("Model", ["ID", "VariantID", "Family", "Cost", "Variant", "Settings", "Compatibility"], {
  Ref: schema("Model.Ref", { parse: parseModelRef }),
  Capabilities: schema("Model.Capabilities", { default: defaultCapabilities }),
  Info: schema<ModelInfo, { default: typeof defaultModel }>("Model.Info", { default: defaultModel }),
})

export const Provider = namespace("Provider", ["Package", "Settings", "Request"], {
  ID: schema("Provider.ID", {
    opencode: "opencode",
    anthropic: "anthropic",
    openai: "openai",
    google: "google",
    googleVertex: "google-vertex",
    githubCopilot: "github-copilot",
    claudeAgent: "claude-agent",
    amazonBedrock: "amazon-bedrock",
    azure: "azure",
    openrouter: "openrouter",
    mistral: "mistral",
    gitlab: "gitlab",
  }),
  Info: schema<ProviderInfo, { empty: typeof emptyProvider }>("Provider.Info", { empty: emptyProvider }),
})

export const Skill = namespace("Skill", ["ID", "Name"], { Info: schema<SkillInfo, object>("Skill.Info", {}) })
export const Artifact = namespace("Artifact", ["ID"], {})
export const Command = namespace("Command", ["Info"], {})
export const Connection = namespace("Connection", ["Info", "CredentialInfo", "EnvInfo", "Status"], {})
export const Credential = namespace("Credential", ["ID", "OAuth", "Key", "External", "Value"], {})
export const Integration = namespace("Integration", ["ID", "MethodID"], {})
export const Location = namespace("Location", ["Ref", "Info"], {})
export const Mcp = namespace("Mcp", ["LocalConfig", "RemoteConfig", "OAuthConfig", "TimeoutConfig", "ServerConfig"], {})
export const PersistentPty = namespace("PersistentPty", [], {})
export const Reference = namespace("Reference", [], {})
export const Vcs = namespace("Vcs", [], {})
export const WebSearch = namespace("WebSearch", ["ID"], {})
export const Worktree = namespace("Worktree", [], {})
export const Rpc = partial("Rpc", { define: <const Definition>(definition: Definition): Definition => definition })

export const CallID = schema<string, object>("Tool.CallID", {})

export const Tool = namespace("Tool", ["TextContent", "FileContent", "Content"], { CallID, Error: ToolError })

function namespace<const Name extends string, Members extends object>(
  name: string,
  schemas: Name[],
  members: Members,
): Record<Name, Maker> & Members {
  const makers = Object.fromEntries(schemas.map((each) => [each, schema(`${name}.${each}`, {})]))
  return partial(name, { ...(makers as Record<Name, Maker>), ...members })
}

/** Some schemas are classes, so each can be used with `new` as well as with `make`. */
function schema<Value, Statics extends object>(name: string, statics: Statics): Maker<Value> & Statics {
  function make(value: unknown): unknown {
    return value
  }
  return partial(name, Object.assign(make, { make }, statics)) as unknown as Maker<Value> & Statics
}

function parseModelRef(text: string): ModelRef {
  const [, providerID, id, variant] = /^([^/#]+)\/([^#]+)(?:#([^#]+))?$/.exec(text) ?? []
  if (!providerID || !id) throw new Error(`Invalid model reference: ${text}`)
  return variant ? { providerID, id, variant } : { providerID, id }
}
