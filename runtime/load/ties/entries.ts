// A host checks and completes the agents and commands that it reads from files, but not those of a `config` hook.

import type { Document } from "../../adapters/classic-on-2x/config/markdown.ts"
import { EDIT_TOOLS } from "../../convert/permissions.ts"
import { amount, count, defined, type Fields, fields, flag, isRecord, text } from "../../util/plain.ts"

const MODES = ["primary", "subagent", "all"]

export function toAgentEntry({ data, body }: Document): Fields {
  const { name: _name, prompt: _prompt, description, mode, model, variant, color, hidden, disable, ...rest } = data
  const { temperature, top_p, steps, maxSteps, tools, permission, options, ...unknown } = rest
  return defined({
    prompt: body,
    description: text(description),
    mode: MODES.find((each) => each === mode),
    model: text(model),
    variant: text(variant),
    color: text(color),
    hidden: flag(hidden),
    disable: flag(disable),
    temperature: amount(temperature),
    top_p: amount(top_p),
    steps: count(steps ?? maxSteps),
    permission: toPermission(tools, permission),
    // OpenCode passes the keys that it does not know to the model's provider.
    options: { ...fields(options), ...unknown },
  })
}

export function toCommandEntry({ data, body }: Document): Fields {
  const { description, agent, model, variant, subtask } = data
  return defined({
    template: body,
    description: text(description),
    agent: text(agent),
    model: text(model),
    variant: text(variant),
    subtask: flag(subtask),
  })
}

/** The older `tools` switches are rules too, and come before the others. */
function toPermission(tools: unknown, permission: unknown): Fields {
  const switches = Object.entries(fields(tools)).map(([tool, isOn]) => [
    EDIT_TOOLS.includes(tool) ? "edit" : tool,
    isOn ? "allow" : "deny",
  ])
  const rules = Object.entries(typeof permission === "string" ? { "*": permission } : fields(permission))
  return Object.fromEntries([...switches, ...rules.filter(([, rule]) => typeof rule === "string" || isRecord(rule))])
}
