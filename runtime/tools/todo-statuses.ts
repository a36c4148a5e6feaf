// MiMo's to-do tracker in OpenCode's names.

export type Status = "pending" | "in_progress" | "completed" | "cancelled"

/** The tracker has no priorities, and OpenCode's list requires one. */
export const PRIORITY = "medium"

/** OpenCode's status for each state of a tracker item. */
export const STATUSES = new Map<unknown, Status>([
  ["open", "pending"],
  ["blocked", "pending"],
  ["in_progress", "in_progress"],
  ["done", "completed"],
  ["abandoned", "cancelled"],
])

/** The tracker's action that leads to each status. */
export const MOVES: Record<Status, string> = {
  pending: "unblock",
  in_progress: "start",
  completed: "done",
  cancelled: "abandon",
}

const OUTCOMES = new Map<unknown, Status>(Object.entries(MOVES).map(([to, action]) => [action, to as Status]))
OUTCOMES.set("block", "pending")

/** Undefined for an action that moves no item. The result has the last word: `start` leaves a finished item as it is. */
export function statusAfter(action: unknown, result = ""): Status | undefined {
  const expected = OUTCOMES.get(action)
  return expected && (STATUSES.get(/^\w+ → (\w+)$/m.exec(result)?.[1]) ?? expected)
}

/** The id in the result of `create`. */
export function readCreatedId(result: string): string | undefined {
  return /^Created (T[\d.]+) \(/m.exec(result)?.[1]
}
