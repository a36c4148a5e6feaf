import type * as Classic from "@opencode-ai/sdk/v2"
import type * as V2 from "../opencode2/context.ts"
import { amount, count, defined, type Fields, fields, flag, json, text, type Unchecked } from "../util/plain.ts"
import { parseModel, toV2ModelRef } from "./models.ts"
import { toClassicRule, toV2Rule } from "./permissions.ts"

const MODES = ["primary", "subagent", "all"] as const

export function toV2Agent(agent: Classic.Agent): V2.AgentInfo {
  const { name, model, variant, prompt: system, description, mode, hidden = false, color, steps } = agent
  return {
    id: name,
    name,
    system,
    description,
    mode,
    hidden,
    color,
    steps,
    request: { settings: {}, headers: {}, body: {} },
    model: model && toV2ModelRef({ ...model, variant }),
    permissions: agent.permission.map(toV2Rule),
  }
}

export function toClassicAgent(agent: V2.AgentInfo, native: boolean): Classic.Agent {
  const { id, description, mode, hidden, color, steps, system, model } = agent
  const { temperature, top_p, ...options } = agent.request.body as Classic.AgentConfig
  return {
    name: id,
    description,
    mode,
    hidden,
    native,
    color,
    steps,
    prompt: system,
    model: model && { providerID: model.providerID, modelID: model.id },
    variant: model?.variant,
    temperature,
    topP: top_p,
    options,
    permission: agent.permissions.map(toClassicRule),
  }
}

/** An agent as an entry of a classic config, less its permissions. */
export function toAgentConfig(agent: V2.AgentInfo): Classic.AgentConfig {
  const { system, model, request, description, mode, hidden, color, steps } = agent
  const { temperature, top_p, ...options } = { ...request.settings, ...request.body } as Classic.AgentConfig
  const selection = model && { model: `${model.providerID}/${model.id}`, variant: model.variant }
  return { prompt: system, ...selection, temperature, top_p, options, description, mode, hidden, color, steps }
}

/** The reverse: the fields that such an entry sets. */
export function readAgentConfig(config: Unchecked<Classic.AgentConfig & { name: string }>): Partial<V2.AgentInfo> {
  const color = text(config.color)
  return defined<Partial<V2.AgentInfo>>({
    name: text(config.name),
    system: text(config.prompt),
    description: text(config.description),
    model: parseModel(config.model, text(config.variant)),
    mode: MODES.find((mode) => mode === config.mode),
    hidden: flag(config.hidden),
    // 2.x has no names for theme colours.
    color: color && /^#[\da-f]{6}$/i.test(color) ? color : undefined,
    steps: count(config.steps ?? config.maxSteps),
  })
}

/** What such an entry adds to the `options` of a 2.x model request. */
export function readSampling({ options, temperature, top_p }: Unchecked<Classic.AgentConfig>): Fields {
  return json({ ...fields(options), temperature: amount(temperature), topP: amount(top_p) })
}
