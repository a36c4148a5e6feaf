import type { Hooks } from "@opencode-ai/plugin"
import type { Config } from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../profiles/error.ts"
import type { AdapterContext } from "../context.ts"
import type { Transformed } from "../registry.ts"
import { applyAgents } from "./agents.ts"
import { applyMcp } from "./mcp.ts"
import { applyProviders } from "./providers.ts"
import { applySkills } from "./skills.ts"

type Apply = (adapter: AdapterContext, config: Config) => void

const SECTIONS: [Transformed[], Apply][] = [
  [["agent"], applyAgents],
  [["mcp"], applyMcp],
  [["provider", "model", "integration"], applyProviders],
  [["skill"], applySkills],
]

/** The transforms that a classic host takes as config, which it reads once. */
export function createConfigHooks(adapter: AdapterContext): Hooks {
  const { registry, report } = adapter
  const used = SECTIONS.filter(([domains]) => domains.some(registry.has))
  if (!used.length) return {}

  function applySection(domains: Transformed[], apply: Apply, config: Config): void {
    const effect = (): string => {
      const blank: Config = {}
      apply(adapter, blank)
      return JSON.stringify(blank)
    }
    apply(adapter, config)
    const applied = effect()
    for (const domain of domains) {
      const message = `its later change to the ${domain} list is not applied: this host reads that list once, at start`
      registry.onReload(domain, () => effect() === applied || report.problem(`reload:${domain}`, message))
    }
  }

  return {
    async config(config) {
      if (used.some(([domains]) => domains.includes("provider"))) await adapter.catalog.load()
      for (const [domains, apply] of used) {
        try {
          applySection(domains, apply, config as Config)
        } catch (error) {
          report.problem(`transform-failed:${domains[0]}`, `its ${domains[0]} transform failed: ${getMessage(error)}`)
        }
      }
    },
  }
}
