import type { Selection } from "../../../convert/messages.ts"
import { getVariant } from "../../../convert/models.ts"
import type { ModelRef } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"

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
