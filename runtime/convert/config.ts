// A config file in 1.x spelling, whichever spelling it uses.

import { toNpmName } from "../opencode2/aisdk.ts"
import { covers } from "../opencode2/names.ts"
import { defined, type Fields, fields, isRecord, list, records, text, texts } from "../util/plain.ts"
import { toClassicAction } from "./permissions.ts"

export function toClassicConfig({ plugins, agents, commands, providers, skills, ...layer }: Fields): Fields {
  const { servers, timeout: _timeout, ...mcp } = fields(layer.mcp)
  const added = [plugins ?? []].flat().map((entry) => (isRecord(entry) ? [entry.package, entry.options ?? {}] : entry))
  return defined({
    ...withPermission(layer),
    plugin: [layer.plugin ?? [], added].flat(),
    model: toModelName(layer.model),
    skills: Array.isArray(skills) ? { paths: texts(skills) } : skills,
    agent: section(layer.agent, agents, toClassicAgentEntry),
    command: section(layer.command, commands, ({ subagent, ...command }) => ({ subtask: subagent, ...command })),
    provider: section(layer.provider, providers, toClassicProviderEntry),
    mcp: section(layer.mcp && mcp, servers, ({ disabled, ...server }) => ({
      enabled: disabled === undefined ? undefined : !disabled,
      ...server,
    })),
  })
}

/** An entry under the 2.x key replaces its namesake whole. Both are converted, which leaves a classic one as it is. */
function section(classic: unknown, v2: unknown, convert: (entry: Fields) => Fields): Fields | undefined {
  if (!classic && !v2) return undefined
  return Object.fromEntries([...records(classic), ...records(v2)].map(([id, entry]) => [id, defined(convert(entry))]))
}

export function toClassicAgentEntry({ system, disabled, request, ...agent }: Fields): Fields {
  const { temperature, top_p } = fields(fields(request).body)
  return {
    prompt: system,
    disable: disabled,
    temperature,
    top_p,
    ...withPermission(agent),
    model: toModelName(agent.model),
  }
}

function toClassicProviderEntry({ package: setting, settings, ...provider }: Fields): Fields {
  const model = ({ modelID, settings, ...rest }: Fields): Fields => ({ id: modelID, options: settings, ...rest })
  const npm = setting === undefined ? undefined : toNpmName(text(setting))
  return { npm, options: settings, ...provider, models: section(provider.models, undefined, model) }
}

function toModelName(model: unknown): string | undefined {
  return isRecord(model) ? `${model.providerID}/${model.model}` : text(model)?.replace(/#.*/, "")
}

/** Folds a list of 2.x rules into the classic `permission` object. */
function withPermission({ permissions, ...holder }: Fields): Fields {
  const classic = typeof holder.permission === "string" ? { "*": holder.permission } : holder.permission
  if (!classic && !permissions) return holder
  const permission = new Map(Object.entries(fields(classic)))
  for (const rule of list(permissions)) {
    const action = toClassicAction(String(rule.action))
    const earlier = permission.get(action)
    const patterns = typeof earlier === "string" ? { "*": earlier } : fields(earlier)
    // In both spellings the last match wins, so a rule goes to the end and takes away those that it hides.
    for (const key of permission.keys()) {
      if (key === action || (rule.resource === "*" && covers(action, key))) permission.delete(key)
    }
    const { [String(rule.resource)]: _hidden, ...kept } = patterns
    permission.set(action, rule.resource === "*" ? rule.effect : { ...kept, [String(rule.resource)]: rule.effect })
  }
  return { ...holder, permission: Object.fromEntries(permission) }
}

export function listAgents({ agent, mode }: Fields): [string, Fields][] {
  return [
    ...records(agent),
    ...records(mode).map(([id, entry]): [string, Fields] => [id, { ...entry, mode: "primary" }]),
  ]
}
