// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: A server plugin has no way to show the user a text. The TUI is another process, and `opencode run` prints
// nothing of a plugin's but the permissions that it asks for.
// To see it without OCP: throw from `setup`, and use `opencode run`. Only the log has the error.

import { setTimeout as delay } from "node:timers/promises"
import type { RpcRegistration } from "@opencode/plugin/promise/rpc"
import type { PluginContext } from "../../plugin/context.ts"
import { shared } from "../../process/shared-state.ts"
import { swallow } from "../../report/trace.ts"
import { Recent } from "../../util/recent.ts"
import type { Context } from "../context.ts"
import { NOTICES, OWN_TITLE, type TakeRequest, type Toast } from "../notice-channel.ts"

const MAX_WAITING = 32
/** A plugin's toast is stale after this long. OCP's warnings wait for every TUI that opens later. */
const TOAST_LIFE = 20_000
/** How long a TUI that was open may take to answer, before it counts as closed. */
const ANSWER_TIME = 3_000
const ACTION = "ocp.warning"

/** What all plugins of one project have to say. */
interface NoticeQueue {
  toasts: Recent<number, { toast: Toast; number: number; expires: number }>
  warnings: Recent<string, { toast: Toast; number: number; owner: string }>
  count: number
  /** The number of the last notice that each TUI has taken. */
  readers: Recent<string, number>
  lastTaken: number
  warnedSessions: Recent<string, true>
}

export type ShowToast = (toast: Toast) => Promise<void>

/** For each plugin, the way to warn each project that has loaded it. */
const audiences = new WeakMap<PluginContext["report"], Map<string, (message: string) => Promise<unknown>>>()

export function createToasts(context: Context): ShowToast {
  const { queue, announce } = openChannel(context)
  return (toast) => {
    const number = ++queue.count
    queue.toasts.set(number, { toast, number, expires: Date.now() + TOAST_LIFE })
    return announce()
  }
}

/** Shows a plugin's warnings to the user of one project. Nothing is registered with the host until there is one. */
export function showNotices(context: Context, { name, report }: PluginContext): void {
  const { queue, announce } = openChannel(context)
  let watching: Promise<unknown> | undefined
  // What an earlier load of this plugin warned of may have been mended since.
  for (const [message, { owner }] of queue.warnings) if (owner === name) queue.warnings.delete(message)

  const audience = audiences.get(report) ?? new Map()
  audiences.set(report, audience)
  audience.set(context.location.directory, async (message: string) => {
    if (queue.warnings.has(message)) return
    const toast: Toast = { title: OWN_TITLE, message, variant: "warning", duration: 15_000 }
    queue.warnings.set(message, { toast, number: ++queue.count, owner: name })
    watching ??= warnWithoutTui(context, queue, announce)
    await Promise.all([watching, announce()])
  })
  report.showWith((message) => Promise.allSettled([...audience.values()].map((warn) => warn(message))))
}

function openChannel(context: Context): { queue: NoticeQueue; announce(): Promise<void> } {
  const queue = getQueue(context.location.directory)
  let channel: Promise<RpcRegistration<typeof NOTICES>> | undefined
  async function announce(): Promise<void> {
    channel ??= context.rpc.register(NOTICES, { take: async (request) => take(queue, request as TakeRequest) })
    await (await channel).events.emit("waiting", {})
  }
  return { queue, announce }
}

function getQueue(directory: string): NoticeQueue {
  return shared(`v2.notices.1 ${directory}`, () => ({
    toasts: new Recent(MAX_WAITING),
    warnings: new Recent(MAX_WAITING),
    count: 0,
    readers: new Recent(16),
    lastTaken: 0,
    warnedSessions: new Recent(256),
  }))
}

function take(queue: NoticeQueue, { reader, none }: TakeRequest): Toast[] {
  queue.lastTaken = Date.now()
  if (none) return []
  const seen = queue.readers.get(reader) ?? 0
  queue.readers.set(reader, queue.count)
  const toasts = [...queue.toasts.values()].filter(({ expires }) => expires > Date.now())
  return [...toasts, ...queue.warnings.values()].flatMap(({ toast, number }) => (number > seen ? [toast] : []))
}

/**
 * Where no TUI answers, a session's first step raises the warnings as a permission request that guards nothing, and
 * withdraws it if nobody has replied.
 */
async function warnWithoutTui(context: Context, queue: NoticeQueue, announce: () => Promise<void>): Promise<void> {
  async function isTuiOpen(): Promise<boolean> {
    const asked = Date.now()
    await announce()
    while (queue.lastTaken < asked && queue.readers.size && Date.now() < asked + ANSWER_TIME) await delay(10)
    if (queue.lastTaken < asked) queue.readers.clear()
    return queue.lastTaken >= asked
  }

  async function warn(sessionID: string): Promise<void> {
    if ((await context.session.get({ sessionID })).parentID || (await isTuiOpen())) return
    const resources = [...queue.warnings.keys()]
    if (!resources.length) return
    // `opencode run` answers with a refusal.
    const replied = context.permission.assert({ sessionID, action: ACTION, resources }).catch(() => {})
    await Promise.race([replied, delay(2_000, undefined, { ref: false })])
    for (const { id, action } of await context.permission.list({ sessionID })) {
      if (action === ACTION) await context.permission.reply({ sessionID, requestID: id, decision: "once" })
    }
  }

  await Promise.all([
    context.permission.hook("evaluate", (event) => {
      if (event.action === ACTION) event.effect = "ask"
    }),
    context.session.hook("context", ({ sessionID }) => {
      if (queue.warnedSessions.has(sessionID)) return
      queue.warnedSessions.set(sessionID, true)
      return warn(sessionID).catch(swallow("raising a warning"))
    }),
  ])
}
