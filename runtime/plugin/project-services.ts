import type { Plugin, PluginInput } from "@opencode-ai/plugin"
import { listHostServices } from "../process/host-services.ts"
import { shared } from "../process/shared-state.ts"
import { getEntry } from "../util/plain.ts"

export type Services = ReadonlyMap<string, unknown>

/** A classic host's own services. They are known from the first `config` hook on, which is before any prompt. */
interface ProjectServices {
  services?: Services
  waiting: (() => void)[]
}

/** A classic host makes one `project` each time it opens a project, and gives it to every plugin. */
export function getProjectServices({ project }: PluginInput): ProjectServices {
  const projects = shared("classic.services.1", () => new WeakMap<object, ProjectServices>())
  return getEntry(projects, project, () => ({ waiting: [] }))
}

/** This must be the outermost wrapper: the host's fiber, which holds the services, is gone after one `await`. */
export function withServices(server: Plugin): Plugin {
  return async (input, options) => {
    const hooks = await server(input, options)
    const { config } = hooks
    hooks.config = async (settings) => {
      const project = getProjectServices(input)
      project.services ??= listHostServices() ?? new Map()
      for (const action of project.waiting.splice(0)) action()
      await config?.(settings)
    }
    return hooks
  }
}
