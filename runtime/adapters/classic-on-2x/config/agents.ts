import { readAgentConfig, readSampling } from "../../../convert/agents.ts"
import { listAgents } from "../../../convert/config.ts"
import { parseModel } from "../../../convert/models.ts"
import type { Editor, Rule } from "../../../opencode2/context.ts"
import { defined, type Fields, fields, text, texts } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { transformLast } from "../workarounds/after-user-config.ts"
import { serveSampling } from "../workarounds/agent-sampling.ts"
import { upholdRules } from "../workarounds/user-rules-last.ts"
import { addRules, collectPermissions } from "./permissions.ts"
import type { Edit } from "./read.ts"

export async function serveAgents(adapter: AdapterContext, edit: Edit): Promise<void> {
  const { changed, before, user } = edit
  const permissions = collectPermissions(adapter.plugin, edit)
  const agents = new Map(listAgents(changed))
  const small = parseModel(changed.small_model)
  const primaryOnly = (texts(fields(changed.experimental).primary_tools) ?? [])
    .filter((tool) => !texts(fields(before.experimental).primary_tools)?.includes(tool))
    .map((action): Rule => ({ action, resource: "*", effect: "deny" }))

  const chosen = text(changed.default_agent)
  function choose(editor: Editor<"agent">): void {
    if (small && editor.get("title")) editor.update("title", (title) => Object.assign(title, { model: small }))
    if (chosen) editor.default(editor.get(chosen) ? chosen : editor.list().find(({ name }) => name === chosen)?.id)
  }

  await adapter.transform("agent setting", adapter.context.agent, (editor) => {
    for (const [id, config] of agents) editAgent(editor, id, config)
    addRules(editor, permissions)
    for (const { id, mode } of primaryOnly.length ? editor.list() : []) {
      if (mode === "subagent") editor.update(id, (agent) => agent.permissions.push(...primaryOnly))
    }
    choose(editor)
  })
  const contested = [...agents].filter(([id]) => id in fields(user.agent))
  if (contested.length || (chosen && user.default_agent) || (small && user.small_model)) {
    await transformLast(adapter, "agent setting", adapter.context.agent, (editor) => {
      // An agent that the user has disabled is gone by now, and stays so.
      for (const [id, config] of contested) if (editor.get(id)) editAgent(editor, id, config)
      choose(editor)
    })
  }
  await upholdRules(adapter, permissions)
  await serveSampling(adapter, agents, user)
}

function editAgent(editor: Editor<"agent">, id: string, config: Fields): void {
  if (config.disable) {
    editor.remove(id)
    return
  }
  const settings = readAgentConfig(config)
  if (!editor.get(id)) settings.mode ??= "all"
  editor.update(id, (agent) => {
    Object.assign(agent, settings)
    const { temperature, topP: top_p } = readSampling(config)
    Object.assign(agent.request.body, defined({ temperature, top_p }))
  })
}
