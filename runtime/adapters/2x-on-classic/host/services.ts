// A classic host has no hook for a permission, and no route that asks a model or lists the catalog while plugins load.
// The services behind its routes can do these.

import type { PluginInput } from "@opencode-ai/plugin"
import type * as Classic from "@opencode-ai/sdk/v2"
import { OcpError } from "../../../../profiles/error.ts"
import { getProjectServices } from "../../../plugin/project-services.ts"
import { findHostService, interceptMethod } from "../../../process/host-services.ts"
import { reportPatch } from "../../../process/self-check.ts"
import { shared } from "../../../process/shared-state.ts"
import type { Interceptor } from "../../../process/wrap.ts"
import type { Reporter } from "../../../report/reporter.ts"
import { type Fields, fields } from "../../../util/plain.ts"

/** `agent` is OCP's own addition, for a request that comes from no tool. */
export type Ask = Omit<Classic.PermissionRequest, "id"> & { ruleset: Classic.PermissionRule[]; agent?: string }

/** The methods that OCP uses, by service. Each returns an Effect, but `stream` returns a Stream. */
interface Methods {
  Agent: { get(name: string): unknown; defaultAgent(): unknown }
  ControlPlaneMoveSession: object
  LLM: { stream(input: Fields): unknown }
  ModelsDev: { get(): unknown }
  Permission: { ask(request: Ask): unknown }
  Session: { get(sessionID: string): unknown; messages(input: { sessionID: string }): unknown; setMetadata?: unknown }
  Plugin: { trigger(hook: string, input: object, output: object): unknown }
  Provider: {
    getModel(providerID: string, modelID: string): unknown
    getLanguage(model: Classic.Model): unknown
    defaultModel(): unknown
  }
}

/** They can be used once the host has answered a call, or has called a hook. */
export interface HostServices {
  has(name: keyof Methods): boolean
  /** Throws where the service is missing. */
  get<Name extends keyof Methods>(name: Name): Methods[Name]
  run<Value>(effect: unknown, signal?: AbortSignal): Promise<Value>
  /**
   * Sees the calls of a method, in every project, as soon as the services are known. `loss` says what the user goes
   * without if they are not. It takes the place of the interceptor that had its key when this
   * project was last opened. Returns the function that ends it.
   */
  intercept<Name extends keyof Methods>(
    target: { key: string; name: Name; method: keyof Methods[Name]; loss: string },
    interceptor: Interceptor,
  ): () => void
  /** Whether the fiber that is running works for this project. Undefined if it names none. */
  isCaller(): boolean | undefined
}

export function createHostServices(input: PluginInput, report: Reporter): HostServices {
  const project = getProjectServices(input)
  const find = (name: string): unknown => project.services?.get(`@opencode/${name}`)

  function get<Name extends keyof Methods>(name: Name): Methods[Name] {
    const service = find(name)
    if (service) return service as Methods[Name]
    reportPatch(report, "host-service", `what needs the host's ${name} service is refused`)
    throw new OcpError("OCP_HOOK_UNSERVED", `The host's ${name} service was not found.`, "Update OCP and the host.")
  }

  return {
    has: (name) => Boolean(find(name)),
    get,
    run: async (effect, signal) =>
      (await import("./effects.ts")).runEffect(effect, project.services ?? new Map(), signal) as never,
    intercept({ key, name, method, loss }, interceptor) {
      const running = shared("classic.interceptors.1", () => new Map<string, () => void>())
      const id = `${input.directory} ${key}`
      let stop: (() => void) | undefined
      function start(): void {
        running.get(id)?.()
        const service = fields(find(name))
        if (service[method as string]) {
          stop = interceptMethod(service, method as string, interceptor)
          running.set(id, stop)
        } else reportPatch(report, "host-service", loss)
      }
      if (project.services) start()
      else project.waiting.push(start)
      return () => stop?.()
    },
    isCaller() {
      const { directory } = fields(findHostService("~opencode/InstanceRef"))
      return directory ? directory === input.directory : undefined
    },
  }
}
