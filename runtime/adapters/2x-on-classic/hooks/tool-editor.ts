import type { Editor, Tool } from "../../../opencode2/context.ts"
import { toolID } from "../../../opencode2/names.ts"
import type { Registry } from "../registry.ts"

export type Listed = Tool & { id: string }

export interface Edited {
  tools: Map<string, Listed>
  /** Whether a transform asked about a tool that the plugin had not added. */
  reachesHostTools: boolean
}

/** Replays the plugin's tool transforms on a catalog that holds `given`. */
export function editTools(registry: Registry, given: Listed[]): Edited {
  const edited: Edited = { tools: new Map(given.map((tool) => [tool.id, tool])), reachesHostTools: false }
  const { tools } = edited
  const get = (id: string): Listed | undefined => {
    edited.reachesHostTools ||= !tools.has(id)
    return tools.get(id)
  }
  const editor: Editor<"tool"> = {
    list() {
      edited.reachesHostTools = true
      return [...tools.values()]
    },
    get,
    add(tool) {
      const id = toolID(tool.name, tool.options?.namespace)
      tools.set(id, { ...tool, id })
    },
    update(id, edit) {
      const tool = get(id)
      if (tool) edit(tool)
    },
    remove: (id) => void (get(id) && tools.delete(id)),
    // A namespace's description is shown only in code mode. Here every tool is advertised by itself.
    namespace() {},
  }
  registry.replay("tool", editor)
  return edited
}

/** One of the host's tools as a plugin sees it. A classic host lets no plugin run it. */
export function createHostTool(id: string, description: string, input: unknown): Listed {
  const execute = (): Promise<never> => Promise.reject(new Error(`A plugin cannot run the ${id} tool on this host.`))
  return { id, name: id, description, input: structuredClone(input) ?? { type: "object" }, execute }
}
