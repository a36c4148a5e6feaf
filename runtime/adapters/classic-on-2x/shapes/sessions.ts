import type { Session } from "@opencode-ai/sdk/v2"
import type { Selection } from "../../../convert/messages.ts"
import { getVariant } from "../../../convert/models.ts"
import { toClassicSession } from "../../../convert/sessions.ts"
import type { ModelRef, SessionInfo } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"

/** The agent and model that would answer in a session now. The host stores neither while it is the default. */
export async function readSelection(adapter: AdapterContext, sessionID: string): Promise<Selection> {
  return findSelection(adapter, await adapter.context.session.get({ sessionID }))
}

async function findSelection({ context }: AdapterContext, session: SessionInfo): Promise<Selection> {
  if (session.agent && session.model) return { agent: session.agent, model: session.model }
  const agents = (await context.agent.list()).data
  const agent = session.agent ? agents.find(({ id }) => id === session.agent) : agents[0]
  const model = session.model ?? agent?.model ?? (await context.model.default()).data
  return {
    agent: session.agent ?? agent?.id ?? "",
    model: { providerID: model?.providerID ?? "", id: model?.id ?? "", variant: (model as ModelRef)?.variant },
  }
}

/** From its first prompt on, a classic session names its agent and model, even where those are the defaults. */
export async function readSession(adapter: AdapterContext, session: SessionInfo, isPrompted = false): Promise<Session> {
  const isUsed = isPrompted || session.time.busy || session.outcome
  // The defaults are those of this project.
  const selection =
    isUsed && session.location.directory === adapter.directory ? await findSelection(adapter, session) : undefined
  const model = selection && { ...selection.model, variant: selection.model.variant ?? "default" }
  return toClassicSession(selection ? { ...session, ...selection, model } : session, adapter.context.app.version)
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
