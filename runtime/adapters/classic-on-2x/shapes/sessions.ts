import type { ModelRef, SessionInfo } from "../../../opencode2/context.ts"
import type { Fields } from "../../../util/plain.ts"
import { fields, json, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { getVariant, type Selection } from "./messages.ts"

export function classicSession({ context }: AdapterContext, session: SessionInfo): Fields {
  const { id, parentID, projectID, agent, model, cost, tokens, metadata } = session
  const { created, updated, archived } = session.time
  return json({
    id,
    slug: id,
    projectID,
    directory: session.location.directory,
    parentID,
    title: session.title ?? `${parentID ? "Child" : "New"} session - ${new Date(created).toISOString()}`,
    version: context.app.version,
    agent,
    model,
    cost,
    tokens,
    metadata,
    time: { created, updated, archived },
  })
}

/** The agent and model that would answer in a session now. The host stores neither while it is the default. */
export async function readSelection({ context }: AdapterContext, sessionID: string): Promise<Selection> {
  const session = await context.session.get({ sessionID })
  if (session.agent && session.model) return { agent: session.agent, model: session.model }
  const agents = (await context.agent.list()).data
  const agent = session.agent ? agents.find(({ id }) => id === session.agent) : agents[0]
  const model = session.model ?? agent?.model ?? (await context.model.default()).data
  return {
    agent: session.agent ?? agent?.id ?? "",
    model: { providerID: model?.providerID ?? "", id: model?.id ?? "", variant: (model as ModelRef)?.variant },
  }
}

/** Reads a classic `{ providerID, modelID }`. */
export function modelRef(value: unknown, variant?: unknown): ModelRef | undefined {
  const model = fields(value)
  const [providerID, id, chosen] = [model.providerID, model.modelID ?? model.id, variant ?? model.variant].map(text)
  return providerID && id ? { providerID, id, ...(chosen && { variant: chosen }) } : undefined
}

/** A classic prompt names its agent and model; on 2.x the session is switched to them, and stays so. */
export async function select(adapter: AdapterContext, sessionID: string, wanted: Partial<Selection>): Promise<void> {
  if (!wanted.agent && !wanted.model) return
  const { session, agent: agents } = adapter.context
  const current = await readSelection(adapter, sessionID)
  let { agent, model } = wanted
  if (agent === current.agent) agent = undefined
  if (agent) {
    const known = (await agents.list()).data.find(({ id, name }) => agent === id || agent === name)
    await session.switchAgent({ sessionID, agent: known?.id ?? agent })
    model ??= known?.model
  }
  if (!model) return
  const same = model.providerID === current.model.providerID && model.id === current.model.id
  if (!same || (model.variant && getVariant(model) !== getVariant(current.model)) || agent) {
    await session.switchModel({ sessionID, model })
  }
}
