import { findHostService } from "../../../process/host-services.ts"
import { sharedSymbol } from "../../../process/shared-state.ts"
import { type Fields, fields } from "../../../util/plain.ts"
import { type AdapterContext, AFTER, BEFORE, type Hook, type HookTable } from "../context.ts"
import type { Sessions } from "./sessions.ts"

/** The actor for which a hook is called. It is on the hook's input, so the calls of a script inherit it. */
const ACTOR = sharedSymbol("actor.1")

/** Hooks whose input has nothing that tells a subagent from its parent. Two actors may even use the same `callID`. */
const UNSIGNED = [BEFORE, AFTER, "shell.env", "experimental.session.compacting"]
const REQUESTS = ["chat.params", "chat.headers"]
const SIGNED = [...REQUESTS, "chat.message", "experimental.text.complete", "experimental.compaction.autocontinue"]

/** A step of the host's own tracing, which is on whether or not anything is exported. */
interface Span {
  parent?: { value?: Span }
}

const findSpan = (): Span | undefined => findHostService("effect/Tracer/ParentSpan") as Span | undefined

/** By the span of each run of an actor. */
function getRuns({ common }: AdapterContext): WeakMap<Span, unknown> {
  return common("classic.runs.1", () => new WeakMap())
}

/** MiMo names the actor in a hook of its own as a run starts. All hooks of that run are called from within its span. */
export function runHooks(adapter: AdapterContext): HookTable {
  return {
    async "session.pre"({ agentID }) {
      const run = findSpan()?.parent?.value
      if (run) getRuns(adapter).set(run, agentID)
    },
  }
}

/** Notes the actor on the input. These have to run before any `await`, after which there is no span. */
export function actorHooks(hooks: HookTable, adapter: AdapterContext): HookTable {
  const runs = getRuns(adapter)
  const noteActor: Hook = async (input) => {
    let span = findSpan()
    while (span && !runs.has(span)) span = span.parent?.value
    if (span) Object.assign(input, { [ACTOR]: runs.get(span) })
  }
  return Object.fromEntries(UNSIGNED.filter((name) => hooks[name]).map((name) => [name, noteActor]))
}

/** Gives the plugin's hooks the child's `sessionID` inside a subagent. The rest of the adapter goes on with the host's. */
export function childSessionHooks(hooks: HookTable, { sessions, plugin }: AdapterContext): HookTable {
  if (!sessions) return {}
  // The bridge for 2.x plugins tells a compaction by its own means.
  const requests = plugin.dialect === "classic" ? REQUESTS : []
  const adapted: HookTable = {}
  for (const name of [...UNSIGNED, ...SIGNED]) {
    const hook = hooks[name]
    if (!hook) continue
    adapted[name] = (given, output) => {
      const sessionID = findHookSession(sessions, given, output)
      // MiMo asks for a summary as the session's own agent, so that the provider's cache holds.
      const isSummary = requests.includes(name) && given.agent !== "title" && sessions.isCompacting(String(sessionID))
      const input = isSummary ? { ...given, agent: "compaction" } : given
      if (sessionID === input.sessionID) return hook(input, output)
      // OpenCode's `task` chooses the id of the prompt that it sends.
      const prompt = name === "chat.message" && { messageID: fields(output.message).id }
      return hook({ ...input, sessionID, ...prompt }, output)
    }
  }
  return adapted
}

export function findHookSession(sessions: Sessions, input: Fields, output?: Fields): unknown {
  const { sessionID, messageID, callID, message = output?.message } = input
  if (typeof sessionID !== "string") return sessionID
  if (ACTOR in input) return sessions.findOwner(sessionID, Reflect.get(input, ACTOR))
  if (message) return sessions.findOwner(sessionID, fields(message).agentID)
  if (typeof messageID === "string") return sessions.findMessageOwner(sessionID, messageID)
  return typeof callID === "string" ? sessions.findCallOwner(sessionID, callID) : sessionID
}
