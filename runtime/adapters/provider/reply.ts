import { readOperation } from "../../tools/names.ts"
import { defined } from "../../util/plain.ts"
import { align, toArgs } from "./arguments/align.ts"
import { withDescription } from "./arguments/description.ts"
import type { Catalog, Route } from "./catalog.ts"
import { toSubagentCall } from "./subagent.ts"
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

  /** The parts that the host is to get now for this one. */
  push(part: Part): Part[] {
    return this.#safely(() => {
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
    }, [part])
  }

  /** The parts that were waiting for the end of the response. */
  release(): Part[] {
    const held = this.#held
    this.#held = []
    return held.length ? this.#announce(this.#adopt(held), held) : held
  }

  /** The deltas of a call that is restated in another form would show the host arguments that it never gets. */
  #start(part: Start): Part[] {
    const route = this.#findRoute(part)
    const passes = !route || route.kind === "plain"
    this.#started.set(part.id, passes)
    if (!passes) return []
    return [route && route.tool.name !== part.toolName ? { ...part, toolName: route.tool.name } : part]
  }

  #inOrder(part: Part): Part[] {
    const first = part.type === "tool-call" && this.#isWrite(part) ? this.#todos.firstCall(part) : undefined
    if (!first && !this.#held.length) return this.#announce(this.#adopt([part]), [part])
    this.#held.push(part)
    // A host lists calls in the order of their starts.
    if (first) this.#started.set(first.toolCallId, true)
    return [...(first ? [toStart(first)] : []), ...(this.#held.length > MAX_HELD ? this.release() : [])]
  }

  #announce(parts: Part[], sources: Part[]): Part[] {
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
    const route = this.#findRoute(call)
    return route?.kind === "todoWrite" && readTodos(call.input) !== undefined
  }

  #call(call: Call): Call {
    const route = this.#findRoute(call)
    if (!route) return call
    if (route.kind === "todoRead") return this.#todos.read(call)
    if (route.kind === "todoWrite") return refuse(call, 'The arguments must be {"todos": [{"content", "status"}]}.')
    if (route.kind !== "plain") return this.#spawn(call, route)
    const aligned = align(call.input, route.shape())
    const input = route.needsDescription ? withDescription(aligned) : aligned
    return input === call.input && route.tool.name === call.toolName
      ? call
      : { ...call, toolName: route.tool.name, input }
  }

  #spawn(call: Call, { kind, tool, shape }: Route): Call {
    const { host, tracker } = this.#catalog
    // MiMo's own instructions can lead a model to call the tracker in its own form, which no spawn has.
    if (readOperation(host, toArgs(call.input)) && tracker?.name === call.toolName) return call
    if (kind === "noSubagent") return refuse(call, "Subagents are not available here.")
    const spawn = toSubagentCall({ ...call, input: align(call.input, shape()) }, tool, host)
    return typeof spawn === "string" ? refuse(call, spawn) : spawn
  }

  #findRoute({ toolName, providerExecuted }: Call | Start): Route | undefined {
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
  return defined({ type: "tool-input-start", id, toolName, providerExecuted, dynamic })
}

/** Classic hosts answer a call that they cannot run through this tool, whose result is the error. */
function refuse(call: Call, error: string): Call {
  return { ...call, toolName: "invalid", input: JSON.stringify({ tool: call.toolName, error }) }
}
