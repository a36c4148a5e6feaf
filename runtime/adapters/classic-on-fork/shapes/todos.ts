// For MiMo, whose tracker takes the place of OpenCode's to-do list.

import type { Todo as ClassicTodo } from "@opencode-ai/sdk"
import { type Client, getTransport } from "../../../plugin/client-transport.ts"
import { swallow } from "../../../report/trace.ts"
import { PRIORITY, readCreatedId, STATUSES, type Status } from "../../../tools/todo-statuses.ts"
import { Tracker } from "../../../tools/tracker.ts"
import { type Fields, list } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"

export type Todo = ClassicTodo & { status: Status }

/** An operation of the host's tracker, with its result text once it has one. */
export interface Step {
  operation: Fields
  result?: unknown
}

/** The tracker as a to-do list for each session. */
export class TodoLists {
  readonly #client: Client
  readonly #lists = new Recent<string, Todo[]>(512)

  constructor(client: Client) {
    this.#client = client
  }

  /** Given a subagent, only the items that it owns. */
  async read(sessionID: string, actorID?: string): Promise<Todo[]> {
    const answer = await getTransport(this.#client)
      ?.get({ url: "/session/{id}/task", path: { id: sessionID } })
      .catch(swallow("reading the to-do tracker"))
    if (actorID) return list(answer?.data).flatMap((item) => (item.owner === actorID ? toTodo(item) : []))
    if (Array.isArray(answer?.data)) this.#lists.set(sessionID, answer.data.map(toTodo))
    return this.known(sessionID)
  }

  /** The list as it was last read. */
  known(sessionID: string): Todo[] {
    return this.#lists.get(sessionID) ?? []
  }

  forget(sessionID: string): void {
    this.#lists.delete(sessionID)
  }
}

/** The list after some steps. An item that is not created yet has the id `new`. */
export function todosAfter(before: Todo[], steps: Step[]): Todo[] {
  const tracker = new Tracker(before)
  const known = new Set<unknown>(before.map(({ id }) => id))
  for (const { operation, result } of steps) {
    const text = typeof result === "string" ? result : ""
    // A list that was read after a call has the item that the call created.
    if (operation.action === "list" || (operation.action === "create" && known.has(readCreatedId(text)))) continue
    for (const { id } of tracker.apply(operation, text)) if (id) known.add(id)
  }
  const todos = tracker.items.map(({ id = "new", content, status }) => ({ id, content, status, priority: PRIORITY }))
  return [...new Map(todos.map((todo) => [todo.id, todo])).values()]
}

function toTodo({ id, summary, status }: Fields): Todo {
  return {
    id: String(id),
    content: String(summary ?? ""),
    status: STATUSES.get(status) ?? "pending",
    priority: PRIORITY,
  }
}
