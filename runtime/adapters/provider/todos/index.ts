// For MiMo: a provider's `todowrite` and `todoread` calls become operations of its tracker.

import { Tracker } from "../../../tools/tracker.ts"
import type { Fields } from "../../../util/plain.ts"
import { keepForm } from "../arguments/align.ts"
import type { Catalog } from "../catalog.ts"
import type { Call, CallOptions, Tool } from "../types.ts"
import { MAX_FAN_OUT, type Member, memberId, nameGroup } from "./fan-out.ts"
import { withMemo } from "./memo.ts"
import { planTodos } from "./plan.ts"
import { readTodos, type Todo } from "./snapshot.ts"

/** A snapshot whose operations did not all fit in the responses so far. `next` is the first that was not sent. */
export interface Unfinished {
  todos: Todo[]
  next: Member
}

/** OpenCode's to-do calls as operations of the host's tracker, for one request. */
export class Todos {
  readonly tracker = new Tracker()
  /** Set while the history is read, if its last turn left one. */
  unfinished: Unfinished | undefined
  readonly #catalog: Catalog
  readonly #turn: number

  constructor(catalog: Catalog, turn = 0) {
    this.#catalog = catalog
    this.#turn = turn
  }

  read(call: Call): Call {
    return this.#carrying(call, call.toolCallId, this.#listing())
  }

  /** The name and id of the first call that `write` will give. */
  firstCall(call: Call): Call {
    return this.#carrying(call, memberId(this.#first(call)), {})
  }

  /** At most `room` operations, and at least one call: a read, if need be, so that the provider gets a result. */
  write(call: Call, room: number): Call[] {
    const todos = readTodos(call.input) ?? []
    const plan = this.tracker.stale ? [] : this.#plan(todos)
    const batch = takeBatch(plan, room)
    const unfinished = room > 0 && (this.tracker.stale || batch.length < plan.length)
    const [first = this.#listing(), ...rest] = batch
    const member = this.#first(call)
    const memo = { id: call.toolCallId, args: { todos }, ...(unfinished && { unfinished }) }
    return [
      withMemo(this.#carrying(call, memberId(member), first), memo),
      ...this.#calls(rest, { ...member, index: 1 }),
    ]
  }

  /** The next calls of an unfinished snapshot, when this request is the step that follows its last. */
  owed({ prompt, toolChoice }: CallOptions): Call[] {
    const free = !toolChoice || toolChoice.type === "auto" || toolChoice.type === "required"
    if (!this.unfinished || !this.#catalog.tracker || !free || prompt.at(-1)?.role !== "tool") return []
    const { todos, next } = this.unfinished
    const room = Math.min(this.#catalog.host.quirks.maxCallsPerResponse ?? MAX_FAN_OUT, MAX_FAN_OUT - next.index)
    return this.#calls(takeBatch(this.#plan(todos), room), next)
  }

  #plan(todos: Todo[]): Fields[] {
    const supported = new Map<string, boolean>()
    return planTodos(this.tracker, todos, (action) => {
      if (!supported.has(action)) supported.set(action, this.#catalog.action(this.#tool, action) !== undefined)
      return supported.get(action) === true
    })
  }

  /** Without `include_terminal` the tracker hides finished items. */
  #listing(): Fields {
    const action = this.#catalog.host.operations?.read[0] ?? ""
    return { action, ...(this.#catalog.action(this.#tool, action)?.include_terminal ? { include_terminal: true } : {}) }
  }

  #first({ toolCallId: id }: Call): Member {
    return { group: nameGroup(id, this.#turn), index: 0, id }
  }

  #calls(operations: Fields[], first: Member): Call[] {
    const blank: Call = { type: "tool-call", toolCallId: "", toolName: "", input: "" }
    return operations.map((each, at) => this.#carrying(blank, memberId({ ...first, index: first.index + at }), each))
  }

  #carrying(call: Call, toolCallId: string, operation: Fields): Call {
    const input = keepForm(call.input, this.#catalog.enveloped(operation))
    return { ...call, toolCallId, toolName: this.#tool.name, input }
  }

  get #tool(): Tool {
    return this.#catalog.tracker as Tool
  }
}

/** A host takes three equal calls in a row for a model in a loop and stops to ask, so a batch ends before the third. */
function takeBatch(plan: Fields[], room: number): Fields[] {
  const batch = plan.slice(0, Math.min(room, MAX_FAN_OUT))
  const third = batch.findIndex(
    ({ summary }, at) =>
      summary !== undefined && summary === batch[at - 1]?.summary && summary === batch[at - 2]?.summary,
  )
  return third < 0 ? batch : batch.slice(0, third)
}
