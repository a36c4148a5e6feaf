import type { Plugin } from "@opencode/plugin"

export type Usage = { steps: number; input: number; output: number; cached: number; cost: number }
export type Row = Usage & { agent: string; model: string }

/** What one session has spent. `root` is the session that the user started, which is itself unless it is a subagent's. */
export type Account = { format: 1; root: string; title: string; rows: Row[] }

interface StepEvent {
  sessionID: string
  assistantMessageID?: string
  agent?: string
  model?: { providerID: string; id: string }
  cost?: number
  tokens?: { input: number; output: number; reasoning: number; cache: { read: number; write: number } }
}

export interface Ledger {
  /** The accounts of one session's whole tree, or else of the project. */
  accounts(sessionID?: string): Promise<Account[]>
  close(): Promise<void>
}

const TYPES = ["session.step.started", "session.step.ended", "session.step.failed", "session.compaction.ended"] as const

/** Books each model step as it ends. A session's own messages would not do: they go back only to its last compaction. */
export function openLedger(ctx: Plugin.Context): Ledger {
  const prefix = `cost/${ctx.location.project.id}/`
  const started = new Map<string | undefined, StepEvent>()
  const stop = new AbortController()
  let booking: Promise<unknown> = Promise.resolve()

  async function lineOf(sessionID: string): Promise<{ id: string; title: string; isHere: boolean }> {
    const { id, parentID, title = id, location } = await ctx.session.get({ sessionID })
    const isHere = location.directory === ctx.location.directory
    return parentID ? { ...(await lineOf(parentID)), isHere } : { id, title, isHere }
  }

  async function book({ sessionID, agent = "compaction", model, cost = 0, tokens }: StepEvent): Promise<void> {
    const root = await lineOf(sessionID)
    // A subscriber hears every project of the host, and each project has a ledger of its own.
    if (!tokens || !root.isHere) return
    const key = `${prefix}${root.id}/${sessionID}`
    const { rows = [] } = ((await ctx.storage.get(key)) ?? {}) as Partial<Account>
    const { input, output, reasoning, cache } = tokens
    const usage = { steps: 1, input: input + cache.write, output: output + reasoning, cached: cache.read, cost }
    const row = { agent, model: model ? `${model.providerID}/${model.id}` : "unknown", ...usage }
    const merged = totalsBy([...rows, row], (each) => `${each.agent} ${each.model}`).map(([, total]) => total)
    await ctx.storage.set(key, { format: 1, root: root.id, title: root.title, rows: merged } satisfies Account)
  }

  async function follow(): Promise<void> {
    for await (const event of ctx.event.subscribe({ types: [...TYPES], signal: stop.signal })) {
      const data = event.data as unknown as StepEvent
      const step = { ...started.get(data.assistantMessageID), ...data }
      started.delete(data.assistantMessageID)
      if (event.type === "session.step.started") started.set(data.assistantMessageID, step)
      // A session that was deleted meanwhile has no account to book to.
      else booking = booking.then(() => book(step)).catch(() => {})
    }
  }
  const following = follow().catch((error: unknown) => error)

  return {
    async accounts(sessionID) {
      await booking
      const scope = sessionID ? `${prefix}${(await lineOf(sessionID)).id}/` : prefix
      const accounts: Account[] = []
      let after: string | undefined
      do {
        const page = await ctx.storage.scan({ prefix: scope, after, limit: 1000 })
        for (const { value } of page.entries) accounts.push(value as Account)
        after = page.next
      } while (after)
      return accounts
    },
    async close() {
      stop.abort()
      await following
      await booking
    },
  }
}

/** Adds up the rows that share a key. The dearest come first. */
export function totalsBy<Item extends Usage>(rows: Item[], keyOf: (row: Item) => string): [string, Item][] {
  const totals = new Map<string, Item>()
  for (const row of rows) {
    const total = totals.get(keyOf(row))
    if (!total) totals.set(keyOf(row), { ...row })
    else
      for (const field of ["steps", "input", "output", "cached", "cost"] as const) (total as Usage)[field] += row[field]
  }
  return [...totals].sort(([, one], [, other]) => other.cost - one.cost || other.input - one.input)
}
