import { readOperation } from "../../tools/names.ts"
import { align, toArgs } from "./arguments/align.ts"
import { withDescription } from "./arguments/description.ts"
import type { Catalog, Route } from "./catalog.ts"
import { subagentCall } from "./subagent.ts"
import type { Todos } from "./todos/index.ts"
import { readTodos } from "./todos/snapshot.ts"
import type { Call, Content, Part } from "./types.ts"

type Start = Extract<Part, { type: "tool-input-start" }>

/** Past this many parts behind a `todowrite`, the wait for the end of the response is given up. */
const MAX_HELD = 256

/** Turns one response of a provider into what the host expects. A part that cannot be adopted goes on untouched. */
export class Reply {
  readonly #catalog: Catalog
  readonly #todos: Todos
  readonly #fault: (error: unknown) => void
  /** The ids of calls that are under way: true where the host has seen the start, false where it was kept back. */
  readonly #started = new Map<string, boolean>()
  /** A `todowrite` waits for the end of the response, when it is known how many calls the host will still take. */
  #held: Part[] = []
  #sent = 0

  constructor(catalog: Catalog, todos: Todos, fault: (error: unknown) => void) {
    this.#catalog = catalog
    this.#todos = todos
    this.#fault = fault
  }

  /** The content of a `doGenerate` result. */
  whole(content: Content[]): Content[] {
    const adopted = this.#adopt(content)
    return adopted.length === content.length && adopted.every((part, at) => part === content[at]) ? content : adopted
  }

  /** Whether a stream part is of the common kinds that need no work. */
  ignores(part: Part): boolean {
    const type = part?.type
    return type === "text-delta" || type === "reasoning-delta"
  }

  /** The parts that the host is to get now for this one. */
  push(part: Part): Part[] {
    try {
      switch (part.type) {
        case "tool-input-start":
          return this.#start(part)
        case "tool-input-delta":
        case "tool-input-end":
          return this.#started.get(part.id) === false ? [] : [part]
        case "tool-call":
        case "tool-result":
        case "tool-approval-request":
          return this.#inOrder(part)
        case "finish":
        case "error":
          return [...this.release(), part]
        default:
          return [part]
      }
    } catch (error) {
      this.#fault(error)
      return [part]
    }
  }

  /** The parts that were waiting for the end of the response. */
  release(): Part[] {
    const held = this.#held
    this.#held = []
    return held.length ? this.#announced(this.#adopt(held), held) : held
  }

  /** The deltas of a call that is restated in another form would show the host arguments that it never gets. */
  #start(part: Start): Part[] {
    const route = this.#routeOf(part)
    const passes = !route || route.kind === "plain"
    this.#started.set(part.id, passes)
    if (!passes) return []
    return [route && route.tool.name !== part.toolName ? { ...part, toolName: route.tool.name } : part]
  }

  #inOrder(part: Part): Part[] {
    const first = part.type === "tool-call" && this.#isWrite(part) ? this.#todos.firstCall(part) : undefined
    if (!first && !this.#held.length) return this.#announced(this.#adopt([part]), [part])
    this.#held.push(part)
    // A host lists calls in the order of their starts.
    if (first) this.#started.set(first.toolCallId, true)
    return [...(first ? [toStart(first)] : []), ...(this.#held.length > MAX_HELD ? this.release() : [])]
  }

  #announced(parts: Part[], sources: Part[]): Part[] {
    const { streamToolCallEnsure } = this.#catalog.host.capabilities
    const announced = parts.flatMap((part) => {
      if (part.type !== "tool-call") return part
      return (this.#started.get(part.toolCallId) ?? streamToolCallEnsure) ? part : [toStart(part), part]
    })
    for (const part of [...parts, ...sources]) if (part.type === "tool-call") this.#started.delete(part.toolCallId)
    return announced
  }

  #adopt<T extends Part | Content>(parts: T[]): (T | Call)[] {
    const calls = parts.filter((part) => part?.type === "tool-call")
    const room = (this.#catalog.host.quirks.maxCallsPerResponse ?? Number.POSITIVE_INFINITY) - this.#sent
    const writes = calls.filter((call) => this.#safely(() => this.#isWrite(call as Call), false))
    return parts.flatMap((part): (T | Call)[] => {
      if (part?.type !== "tool-call") return [part]
      const call = part as Call
      // Each snapshot replaces the one before, so only a response's last is carried out.
      const share = part === writes.at(-1) ? Math.max(1, room - calls.length + 1) : 0
      const adopted = this.#safely(
        () => (writes.includes(part) ? this.#todos.write(call, share) : [this.#call(call)]),
        [call],
      )
      this.#sent += adopted.length
      return adopted
    })
  }

  #isWrite(call: Call): boolean {
    const route = this.#routeOf(call)
    return route?.kind === "todoWrite" && readTodos(call.input) !== undefined
  }

  #call(call: Call): Call {
    const route = this.#routeOf(call)
    if (!route) return call
    if (route.kind === "todoRead") return this.#todos.read(call)
    if (route.kind === "todoWrite") return refusal(call, 'The arguments must be {"todos": [{"content", "status"}]}.')
    if (route.kind !== "plain") {
      // A host's own instructions can lead a model to call the tracker in its own form, which no spawn has.
      if (readOperation(this.#catalog.host, toArgs(call.input)) && this.#catalog.tracker?.name === call.toolName)
        return call
      const spawn =
        route.kind === "subagent" ? subagentCall(call, route, this.#catalog) : "Subagents are not available here."
      return typeof spawn === "string" ? refusal(call, spawn) : spawn
    }
    const aligned = align(call.input, route.shape())
    const input = route.needsDescription ? withDescription(aligned) : aligned
    return input === call.input && route.tool.name === call.toolName
      ? call
      : { ...call, toolName: route.tool.name, input }
  }

  #routeOf({ toolName, providerExecuted }: Call | Start): Route | undefined {
    return providerExecuted ? undefined : this.#catalog.route(toolName)
  }

  #safely<T>(action: () => T, untouched: T): T {
    try {
      return action()
    } catch (error) {
      this.#fault(error)
      return untouched
    }
  }
}

export function toStart({ toolCallId: id, toolName, providerExecuted, dynamic }: Call): Start {
  const flags = Object.entries({ providerExecuted, dynamic }).filter(([, value]) => value !== undefined)
  return { type: "tool-input-start", id, toolName, ...Object.fromEntries(flags) }
}

/** Classic hosts answer a call that they cannot run through this tool, whose result is the error. */
function refusal(call: Call, error: string): Call {
  return { ...call, toolName: "invalid", input: JSON.stringify({ tool: call.toolName, error }) }
}
