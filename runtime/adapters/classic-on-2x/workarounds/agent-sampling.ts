// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: The host stores an agent's `request` and does not send it, so these settings go into each request here.
// To see it without OCP: set `request.body.temperature` in `agent.transform`. The model's request has no temperature.

import { readSampling } from "../../../convert/agents.ts"
import { listAgents } from "../../../convert/config.ts"
import { type Fields, merged } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { createModelFinder } from "../shapes/models.ts"

export async function serveSampling(adapter: AdapterContext, agents: Map<string, Fields>, user: Fields): Promise<void> {
  const own = new Map(listAgents(user))
  const tuned = [...agents].filter(([, config]) => Object.keys(readSampling(config)).length)
  if (!tuned.length) return
  const settings = new Map(tuned.map(([id, config]) => [id, readSampling(merged(own.get(id) ?? {}, config))]))
  await adapter.context.session.hook("context", async (request) => {
    const { temperature, ...options } = settings.get(request.agent) ?? {}
    request.options = { ...request.options, ...options }
    if (temperature === undefined) return
    const { model } = await adapter.once(createModelFinder)(request.model)
    if (model.capabilities.temperature !== false) request.options.temperature = Number(temperature)
  })
}
