// The real package exports Effect schemas. Plugins use them to build values, so only the constructors are here,
// and they check nothing.

import type { ModelRef } from "../../../opencode2/context.ts"
import { defaultAgent, defaultCapabilities, defaultModel, emptyProvider } from "./defaults.ts"
import { partial } from "./partial.ts"
import { ToolError } from "./tool-error.ts"

export const Agent = createNamespace("Agent", ["ID", "Name", "Color"], {
  Info: createSchema("Agent.Info", { default: defaultAgent }),
})

export const Model = createNamespace(
  "Model",
  ["ID", "VariantID", "Family", "Cost", "Variant", "Settings", "Compatibility"],
  {
    Ref: createSchema("Model.Ref", { parse: parseModelRef }),
    Capabilities: createSchema("Model.Capabilities", { default: defaultCapabilities }),
    Info: createSchema("Model.Info", { default: defaultModel }),
  },
)

export const Provider = createNamespace("Provider", ["Package", "Settings", "Request"], {
  ID: createSchema("Provider.ID", {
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
  Info: createSchema("Provider.Info", { empty: emptyProvider }),
})

export const Skill = createNamespace("Skill", ["ID", "Name"], { Info: createSchema("Skill.Info") })
export const Artifact = createNamespace("Artifact", ["ID"])
export const Command = createNamespace("Command", ["Info"])
export const Connection = createNamespace("Connection", ["Info", "CredentialInfo", "EnvInfo", "Status"])
export const Credential = createNamespace("Credential", ["ID", "OAuth", "Key", "External", "Value"])
export const Integration = createNamespace("Integration", ["ID", "MethodID"])
export const Location = createNamespace("Location", ["Ref", "Info"])
export const Mcp = createNamespace("Mcp", [
  "LocalConfig",
  "RemoteConfig",
  "OAuthConfig",
  "TimeoutConfig",
  "ServerConfig",
])
export const PersistentPty = createNamespace("PersistentPty")
export const Reference = createNamespace("Reference")
export const Vcs = createNamespace("Vcs")
export const WebSearch = createNamespace("WebSearch", ["ID"])
export const Worktree = createNamespace("Worktree")
export const Rpc = partial("Rpc", { define: (definition: unknown): unknown => definition })

export const CallID = createSchema("Tool.CallID")

export const Tool = createNamespace("Tool", ["TextContent", "FileContent", "Content"], { CallID, Error: ToolError })

function createNamespace(name: string, schemas: string[] = [], members: object = {}): object {
  const makers = Object.fromEntries(schemas.map((each) => [each, createSchema(`${name}.${each}`)]))
  return partial(name, { ...makers, ...members })
}

/** Some schemas are classes, so each can be used with `new` as well as with `make`. */
function createSchema(name: string, statics?: object): object {
  function make(value: unknown): unknown {
    return value
  }
  return partial(name, Object.assign(make, { make }, statics))
}

function parseModelRef(text: string): ModelRef {
  const [, providerID, id, variant] = /^([^/#]+)\/([^#]+)(?:#([^#]+))?$/.exec(text) ?? []
  if (!providerID || !id) throw new Error(`Invalid model reference: ${text}`)
  return variant ? { providerID, id, variant } : { providerID, id }
}
