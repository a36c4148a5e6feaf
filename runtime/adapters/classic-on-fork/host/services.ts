// MiMo's HTTP API cannot address one subagent, nor write a to-do list. The services behind it can, and the fiber from which
// the host calls a hook holds them.

import { listHostServices } from "../../../process/host-services.ts"
import type { Fields } from "../../../util/plain.ts"

/** The methods that OCP calls, by the name of their service. Each returns an Effect. */
interface Services {
  Actor: { cancel(sessionID: string, actorID: string, how: "graceful"): unknown }
  ActorRegistry: { updateStatus(sessionID: string, actorID: string, status: Fields): unknown }
  Bus: { publish(event: { type: string }, properties: Fields): unknown }
  Session: { updateMessage(info: Fields): unknown }
  SessionPrompt: { prompt(input: Fields): unknown; loop(input: Fields): unknown }
  SessionRevert: { cleanup(session: object): unknown }
  SessionTodo: { update(list: Fields): unknown }
}

/** The services of one project. */
export class HostServices {
  #services?: ReadonlyMap<string, unknown>

  /** Call this from a hook, before any `await`. */
  find(): void {
    this.#services ??= listHostServices()
  }

  async call<Name extends keyof Services>(name: Name, use: (service: Services[Name]) => unknown): Promise<unknown> {
    const service = this.#services?.get(`@opencode/${name}`)
    if (!service) throw new Error(`the host's ${name} service was not found`)
    const { runEffect } = await import("../workarounds/effects.ts")
    return runEffect(use(service as Services[Name]), this.#services)
  }
}
