// For MiMo: the tracker calls of a prompt, shown to a provider as `todowrite` and `todoread`.

import { CLASSIC_TOOLS, readOperation } from "../../../tools/names.ts"
import { PRIORITY } from "../../../tools/todo-statuses.ts"
import { append, type Item } from "../../../tools/tracker.ts"
import { keepForm, toArgs } from "../arguments/align.ts"
import type { Catalog } from "../catalog.ts"
import type { Output, PastCall, PastResult } from "../types.ts"
import { findMember, type Member } from "./fan-out.ts"
import type { Todos } from "./index.ts"
import { takeMemo, withoutMemo } from "./memo.ts"
import { isFinished, type Todo } from "./snapshot.ts"

/** A snapshot that has to be rebuilt from operations shows at most this many of the newest items. */
const MAX_REBUILT = 200

interface Step extends Pair {
  member: Member | undefined
}

interface Outcome {
  items: Item[]
  /** The first result that is not a success. */
  failure?: Output
  succeeded: boolean
}

/** Replays the tracker calls of a prompt, turn by turn, and folds each fan-out into the call that it came from. */
export class TodoHistory {
  readonly #catalog: Catalog
  readonly #todos: Todos
  /** The latest snapshot that a provider sent, and the result that it is shown for it. */
  #last: { group?: string; todos: Todo[]; unfinished: boolean; result?: PastResult } | undefined

  constructor(catalog: Catalog, todos: Todos) {
    this.#catalog = catalog
    this.#todos = todos
  }

  readTurn(pairs: Pair[], swaps: Swaps): void {
    this.#todos.unfinished = undefined
    if (!pairs.length) return
    const ids = new Set(pairs.map(({ call }) => call.toolCallId))
    const groups = new Map<unknown, Step[]>()
    for (const pair of pairs) {
      const member = findMember(pair.call.toolCallId, ids)
      append(groups, member?.group ?? pair, { ...pair, member })
      swaps.set(pair.call, undefined).set(pair.result, undefined)
    }
    for (const steps of groups.values()) this.#fold(steps, swaps)
  }

  #fold(steps: Step[], swaps: Swaps): void {
    const head = steps.find((step) => step.member?.index === 0) ?? (steps[0] as Step)
    const outcome = this.#replay(steps)
    if (!head.member?.index || head.member.group !== this.#last?.group) this.#show(head, steps, outcome, swaps)
    // The provider never saw the later batches of its snapshot, except that one may have failed.
    else if (outcome.failure && this.#last.result) this.#last.result.output = outcome.failure

    const last = this.#last
    if (!head.member || head.member.group !== last?.group || !last.unfinished || !outcome.succeeded) return
    const index = steps.reduce((highest, step) => Math.max(highest, step.member?.index ?? 0), 0) + 1
    this.#todos.unfinished = { todos: last.todos, next: { ...head.member, index } }
  }

  #replay(steps: Step[]): Outcome {
    const outcome: Outcome = { items: [], succeeded: true }
    for (const { call, result } of steps) {
      const operation = readOperation(this.#catalog.host, toArgs(call.input))
      const text = result && toText(result.output)
      if (text === undefined) {
        outcome.succeeded = false
        outcome.failure ??= result?.output
      } else if (operation && !operation.session_id) {
        outcome.items = outcome.items.concat(this.#todos.tracker.apply(operation, text))
      }
    }
    return outcome
  }

  #show({ call, member }: Step, steps: Step[], { items, failure }: Outcome, swaps: Swaps): void {
    const [memo, bare] = takeMemo(call)
    const toolCallId = member?.id ?? (member && memo?.id) ?? call.toolCallId
    const operation = readOperation(this.#catalog.host, toArgs(call.input))
    const isRead = this.#catalog.host.operations?.read.includes(operation?.action as string) === true
    // A lone read under OCP's own id stands for a snapshot that changed nothing.
    const reads = isRead && steps.length === 1 && (!member || member.group.endsWith("#"))
    const sent = Array.isArray(memo?.args.todos) ? (memo.args.todos as unknown as Todo[]) : undefined
    const todos = reads ? this.#listed(items) : (sent ?? this.#rebuilt(items))
    const toolName = reads ? CLASSIC_TOOLS.todoRead : CLASSIC_TOOLS.todoWrite
    swaps.set(call, { ...bare, toolCallId, toolName, input: keepForm(call.input, reads ? {} : { todos }) })

    const source = steps.find((step) => step.result)?.result
    const output: Output = failure ?? { type: "text", value: JSON.stringify(todos, null, 2) }
    const result = source && { ...withoutMemo(source), toolCallId, toolName, output }
    if (source) swaps.set(source, result)
    if (reads) return
    for (const todo of sent ?? []) this.#todos.tracker.written.add(todo.content)
    this.#last = { group: member?.group, todos, unfinished: memo?.unfinished === true, result }
  }

  /** The tracker deletes nothing, so finished items that the last snapshot left out are hidden here. */
  #listed(items: Item[]): Todo[] {
    const known = new Map(this.#last?.todos.map((todo) => [todo.content, todo]))
    return items
      .filter((item) => !this.#last || known.has(item.content) || !isFinished(item.status))
      .map((item) => toTodo(item, known.get(item.content)?.priority))
  }

  /** For calls without a memo: another model's, or those from before a change of model. */
  #rebuilt(touched: Item[]): Todo[] {
    const { items, written } = this.#todos.tracker
    return items
      .slice(-MAX_REBUILT)
      .filter((item) => item.status !== "cancelled" && (written.has(item.content) || touched.includes(item)))
      .map((item) => toTodo(item))
  }
}

function toTodo({ content, status }: Item, priority: unknown = PRIORITY): Todo {
  return { content, status, priority }
}

/** Undefined for an error or a denial. */
function toText(output: Output): string | undefined {
  if (output.type === "content") return output.value.map((part) => (part.type === "text" ? part.text : "")).join("")
  if (output.type === "json") return typeof output.value === "string" ? output.value : ""
  return output.type === "text" ? output.value : undefined
}

/** A prior call with its result, if the prompt has one. */
export interface Pair {
  call: PastCall
  result: PastResult | undefined
}

/** What the provider is shown for parts of one turn. A part that maps to nothing was folded into another. */
export type Swaps = Map<unknown, PastCall | PastResult | undefined>
