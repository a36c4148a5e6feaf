// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: The TUI still obeys `tui.*` events, but no route and no plugin can publish one. One service also serves
// every terminal of a project, where OpenCode 1.x has a server for each.
// To see it without OCP: `opencode api get /openapi.json` lists nothing under `/tui`.

import { setTimeout as delay } from "node:timers/promises"
import { shared } from "../../process/shared-state.ts"
import { ACTIONS, type ActionRequest, type TuiAction } from "../action-channel.ts"
import type { Context } from "../context.ts"

/** An action that no TUI has taken by then is dropped, as OpenCode 1.x drops one without a TUI. */
const ACTION_LIFE = 15_000
/** A TUI that has not answered for this long may have closed. */
const READER_LIFE = 2_000
/** How long the first TUI to answer waits for the others. */
const ROLL_CALL = 100

interface ActionQueue {
  actions: { action: TuiAction; expires: number }[]
  readers: Map<string, { usedAt: number; expires: number }>
}

const isFresh = ({ expires }: { expires: number }): boolean => expires > Date.now()

/** Gives the function that has the project's TUI act. Of several, that is the one in which the user typed last. */
export async function openTuiActions(context: Context): Promise<(action: TuiAction) => Promise<void>> {
  const queue = shared(
    `v2.tui-actions.1 ${context.location.directory}`,
    (): ActionQueue => ({ actions: [], readers: new Map() }),
  )
  const channel = await context.rpc.register(ACTIONS, { take: (request) => take(queue, request as ActionRequest) })
  return (action) => {
    queue.actions = [...queue.actions.filter(isFresh), { action, expires: Date.now() + ACTION_LIFE }]
    return channel.events.emit("waiting", {})
  }
}

async function take(queue: ActionQueue, { reader, usedAt }: ActionRequest): Promise<TuiAction[]> {
  queue.readers.set(reader, { usedAt, expires: Date.now() + READER_LIFE })
  await delay(ROLL_CALL)
  for (const [other, seen] of queue.readers) if (!isFresh(seen)) queue.readers.delete(other)
  if ([...queue.readers.values()].some((other) => other.usedAt > usedAt)) return []
  return queue.actions
    .splice(0)
    .filter(isFresh)
    .map(({ action }) => action)
}
