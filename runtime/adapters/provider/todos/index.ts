// For MiMo: a provider's `todowrite` and `todoread` calls become operations of its tracker.

import { Tracker } from "../../../tools/tracker.ts"
import type { Fields } from "../../../util/plain.ts"
import type { Catalog } from "../catalog.ts"
import { findAction, toOperationCall } from "../operations.ts"
import type { Call, CallOptions, Tool } from "../types.ts"
import { MAX_FAN_OUT, type Member, memberId, nameGroup } from "./fan-out.ts"
import { withMemo } from "./memo.ts"
import { planTodos } from "./plan.ts"
import { readTodos, type Todo } from "./snapshot.ts"

/** A snapshot whose operations did not all fit in the responses so far. `next` is the first that was not sent. */
interface Unfinished {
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
    return this.#toCall(call, call.toolCallId, this.#listOperation())
  }

  /** The name and id of the first call that `write` will give. */
  firstCall(call: Call): Call {
    return this.#toCall(call, memberId(this.#firstMember(call)), {})
  }

  /** At most `room` operations, and at least one call: a read, if need be, so that the provider gets a result. */
  write(call: Call, room: number): Call[] {
    const todos = readTodos(call.input) ?? []
    const plan = this.tracker.stale ? [] : this.#plan(todos)
    const batch = takeBatch(plan, room)
    const unfinished = room > 0 && (this.tracker.stale || batch.length < plan.length)
    const [first = this.#listOperation(), ...rest] = batch
    const member = this.#firstMember(call)
    const memo = { id: call.toolCallId, args: { todos }, ...(unfinished && { unfinished }) }
    return [
      withMemo(this.#toCall(call, memberId(member), first), memo),
      ...this.#toCalls(rest, { ...member, index: 1 }),
    ]
  }

  /** The next calls of an unfinished snapshot, when this request is the step that follows its last. */
  owed({ prompt, toolChoice }: CallOptions): Call[] {
    const free = !toolChoice || toolChoice.type === "auto" || toolChoice.type === "required"
    if (!this.unfinished || !this.#catalog.tracker || !free || prompt.at(-1)?.role !== "tool") return []
    const { todos, next } = this.unfinished
    const room = Math.min(this.#catalog.host.quirks.maxCallsPerResponse ?? MAX_FAN_OUT, MAX_FAN_OUT - next.index)
    return this.#toCalls(takeBatch(this.#plan(todos), room), next)
  }

  #plan(todos: Todo[]): Fields[] {
    return planTodos(this.tracker, todos, (action) => this.#findAction(action) !== undefined)
  }

  /** Without `include_terminal` the tracker hides finished items. */
  #listOperation(): Fields {
    const action = this.#catalog.host.operations?.read[0] ?? ""
    return { action, ...(this.#findAction(action)?.include_terminal ? { include_terminal: true } : {}) }
  }

  #firstMember({ toolCallId: id }: Call): Member {
    return { group: nameGroup(id, this.#turn), index: 0, id }
  }

  #toCalls(operations: Fields[], first: Member): Call[] {
    const blank: Call = { type: "tool-call", toolCallId: "", toolName: "", input: "" }
    return operations.map((each, at) => this.#toCall(blank, memberId({ ...first, index: first.index + at }), each))
  }

  #toCall(call: Call, toolCallId: string, operation: Fields): Call {
    return toOperationCall({ ...call, toolCallId }, this.#catalog.tracker as Tool, this.#catalog.host, operation)
  }

  #findAction(action: string): Fields | undefined {
    return findAction(this.#catalog.host, this.#catalog.tracker as Tool, action)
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
