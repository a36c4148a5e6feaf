// What OpenCode 1.x works out from a config before a plugin sees it. Plugins read these members without a check.

import { userInfo } from "node:os"
import { defined, type Fields, fields, merged, records } from "../../../util/plain.ts"

export const CONFIG_SCHEMA = "https://opencode.ai/config.json"

/** Any other key of an agent is an option for its model. */
const AGENT_KEYS = new Set(
  "name model variant prompt description temperature top_p mode hidden color steps maxSteps options permission disable tools".split(
    " ",
  ),
)

export function completeConfig(config: Fields): Fields {
  const mode = completeAgents(config.mode)
  const primaries = records(mode).map(([id, agent]) => [id, { ...agent, mode: "primary" }])
  return defined({
    $schema: CONFIG_SCHEMA,
    ...config,
    agent: merged(completeAgents(config.agent), Object.fromEntries(primaries)),
    mode,
    permission: config.tools ? foldTools(config) : config.permission,
    username: config.username || findUsername(),
    share: config.share ?? (config.autoshare === true ? "auto" : undefined),
  })
}

function completeAgents(section: unknown): Fields {
  const agents = records(section).map(([id, agent]) => {
    const others = Object.entries(agent).filter(([key]) => !AGENT_KEYS.has(key))
    const options = { ...fields(agent.options), ...Object.fromEntries(others) }
    return [id, defined({ ...agent, options, permission: foldTools(agent), steps: agent.steps ?? agent.maxSteps })]
  })
  return Object.fromEntries(agents)
}

/** The switches under `tools` are permissions too, and the weaker ones. */
function foldTools({ tools, permission }: Fields): Fields {
  const rules = Object.entries(fields(tools)).map(([tool, on]) => [
    ["write", "patch"].includes(tool) ? "edit" : tool,
    on ? "allow" : "deny",
  ])
  return { ...Object.fromEntries(rules), ...fields(permission) }
}

function findUsername(): string {
  try {
    return userInfo().username || "user"
  } catch {
    // The user has no entry in the system's list, as in many containers.
    return "user"
  }
}
