// For MiMo: from a whole to-do list to the single steps that its tracker takes.

import { MOVES, type Status } from "../../../tools/todo-statuses.ts"
import { append, type Item, type Tracker } from "../../../tools/tracker.ts"
import type { Fields } from "../../../util/plain.ts"
import { isFinished, type Todo } from "./snapshot.ts"

/**
 * The operations that bring the tracker to a snapshot. Items are known by their text alone: to take a reworded item
 * for an old one would be a guess, and a wrong guess puts a status on the wrong item.
 */
export function planTodos(tracker: Tracker, todos: Todo[], supports: (action: string) => boolean): Fields[] {
  // The tracker refuses an empty summary, and one failure cancels the rest of the response.
  const wanted = todos.filter((todo) => todo.content !== "").map((todo) => ({ ...todo }))
  const itemsByText = groupBy(tracker.items, (item) => item.content)
  const pairs = new Map<Todo, Item>()
  for (const [text, alike] of groupBy(wanted, (todo) => todo.content)) pair(alike, itemsByText.get(text) ?? [], pairs)

  const kept = new Set(pairs.values())
  const removed = tracker.items.filter(
    (item) => !kept.has(item) && !isFinished(item.status) && tracker.written.has(item.content),
  )
  const steps = [
    ...wanted.map((todo) => {
      const item = pairs.get(todo)
      return item ? planMoves(item, todo.status) : [{ action: "create", summary: todo.content }]
    }),
    ...removed.map((item) => planMoves(item, "cancelled")),
  ]
  return steps.filter((step) => step.every(({ action }) => supports(action as string))).flat()
}

function planMoves({ id, status }: Item, to: unknown): Fields[] {
  if (!id || status === to || !Object.hasOwn(MOVES, to as string)) return []
  // `start` leaves a finished item as it is.
  const route: Status[] = to === "in_progress" && isFinished(status) ? ["pending", to] : [to as Status]
  return route.map((next) => ({ action: MOVES[next], id }))
}

/** Pairs entries that share one text: by position where only their statuses moved, and otherwise by status first. */
function pair(todos: Todo[], all: Item[], pairs: Map<Todo, Item>): void {
  const statuses = todos.map((todo) => todo.status)
  const wanted = new Set(statuses)
  let surplus = all.length - todos.length
  const items = all.filter((item) => !isFinished(item.status) || wanted.has(item.status) || surplus-- <= 0)
  const sorted = (values: unknown[]): string => values.toSorted().join()
  if (items.length !== todos.length || sorted(statuses) === sorted(items.map((item) => item.status))) {
    const byStatus = groupBy<Item, unknown>(items.toReversed(), (item) => item.status)
    for (const todo of todos) {
      const item = byStatus.get(todo.status)?.pop()
      if (item) pairs.set(todo, item)
    }
  }
  const taken = new Set(todos.map((todo) => pairs.get(todo)))
  const free = items.filter((item) => !taken.has(item)).reverse()
  for (const todo of todos) {
    const item = pairs.get(todo) ?? free.pop()
    if (item) pairs.set(todo, item)
  }
}

function groupBy<T, K>(values: T[], keyOf: (value: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>()
  for (const value of values) append(groups, keyOf(value), value)
  return groups
}
