// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: After the plugins have had their turn, the host takes some names for tools of its own, such as
// `browser_click`, and hides a tool named `patch` from most models.
// To see it without OCP: add a tool of either name in `tool.transform`. The model is not offered it.

import { EDIT_TOOLS } from "../../../convert/permissions.ts"
import type { Tool } from "../../../opencode2/context.ts"
import { toolID } from "../../../opencode2/names.ts"
import { json } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

export async function keepTools(adapter: AdapterContext, tools: Tool[]): Promise<void> {
  const { session, tool: catalog } = adapter.context
  // `browser_click` is also the id of `click` in the namespace `browser`.
  const exposed = tools.filter(({ name }) => toolID(name).includes("_"))
  if (exposed.length) {
    await session.hook("prompt", async () => {
      const taken = new Set((await catalog.list()).flatMap(({ id, options }) => (options?.namespace ? id : [])))
      const lost = exposed.filter(({ name }) => taken.has(toolID(name)))
      if (lost.length) await adapter.transform("tools", catalog, (editor) => lost.map((tool) => editor.add(tool)))
    })
  }
  // An agent that may not edit has no edit tool left.
  const patch = tools.find(({ name }) => name === adapter.plugin.host.tools?.patch)
  if (!patch) return
  await session.hook("context", (request) => {
    if (!EDIT_TOOLS.some((name) => request.tools[name])) return
    request.tools[patch.name] ??= { description: patch.description, input: json(patch.input) }
  })
}
