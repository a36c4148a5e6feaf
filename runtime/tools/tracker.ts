// MiMo has no to-do list but a tracker, which changes one item a call. Replaying those calls gives the list.

import { type Fields, getEntry } from "../util/plain.ts"
import { readCreatedId, STATUSES, type Status, statusAfter } from "./todo-statuses.ts"

/** An entry of the host's tracker. It lacks an id where the result that held it has been pruned. */
export interface Item {
  id?: string
  content: string
  status: Status
}

const LISTED = /^(T[\d.]+) (open|blocked|in_progress|done|abandoned) — /gm

/** The host's tracker as far as some calls show it. Ids are read from results, and never predicted. */
export class Tracker {
  readonly items: Item[] = []
  /** The texts that this conversation put on the list. Other agents of the session share the tracker. */
  readonly written = new Set<string>()
  /** The calls tell only part of the story, so the tracker has to be read before it is changed. */
  stale = false
  readonly #byId = new Map<unknown, Item>()
  readonly #nameless = new Map<string, Item[]>()

  constructor(known: Item[] = []) {
    for (const item of known) this.#add({ ...item })
  }

  /** Takes in an operation that succeeded, and returns the items that it touched or listed. */
  apply(operation: Fields, result: string): Item[] {
    const { action, id, summary } = operation
    if (action === "list") return this.#list(result, !operation.status)
    if (action === "create") return typeof summary === "string" ? [this.#create(summary, readCreatedId(result))] : []
    const item = this.#byId.get(id)
    const status = statusAfter(action, result)
    if (!item) {
      this.stale ||= status !== undefined
      return []
    }
    if (action === "rename" && typeof summary === "string") {
      item.content = summary
      this.written.add(summary)
    }
    if (status) item.status = status
    return [item]
  }

  #create(content: string, id: string | undefined): Item {
    const item = this.#add({ id, content, status: "pending" })
    this.written.add(content)
    if (!id) {
      this.stale = true
      append(this.#nameless, content, item)
    }
    return item
  }

  #add(item: Item): Item {
    this.items.push(item)
    if (item.id) this.#byId.set(item.id, item)
    return item
  }

  #list(text: string, complete: boolean): Item[] {
    const rows: RegExpExecArray[] = []
    const pattern = new RegExp(LISTED)
    for (let row = pattern.exec(text); row; row = pattern.exec(text)) {
      rows.push(row)
      // Summaries are printed raw, so a line of one can look like a row.
      const known = this.#byId.get(row[1])?.content
      if (known && text.startsWith(known, pattern.lastIndex)) pattern.lastIndex += known.length
    }
    if (complete && (rows.length || text.startsWith("No tasks."))) this.stale = false
    return rows.map(({ 0: head, 1: id, 2: status, index }, at) => {
      const content = text.slice(index + head.length, (rows[at + 1]?.index ?? text.length + 1) - 1)
      const item =
        this.#byId.get(id) ?? this.#nameless.get(content)?.shift() ?? this.#add({ content, status: "pending" })
      this.#byId.set(id, item)
      return Object.assign(item, { id, status: STATUSES.get(status) })
    })
  }
}

export function append<K, V>(groups: Map<K, V[]>, key: K, value: V): void {
  getEntry(groups, key, (): V[] => []).push(value)
}
