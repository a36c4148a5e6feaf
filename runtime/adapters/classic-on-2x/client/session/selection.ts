// A classic prompt names the agent and model that answer it. On 2.x a session has them, and the user's next prompt names
// none, so a session is switched for a plugin's turn and switched back afterwards.

import { isDeepStrictEqual } from "node:util"
import pLimit, { type LimitFunction } from "p-limit"
import type { Selection } from "../../../../convert/messages.ts"
import { shared } from "../../../../process/shared-state.ts"
import { swallow } from "../../../../report/trace.ts"
import { getEntry } from "../../../../util/plain.ts"
import { Recent } from "../../../../util/recent.ts"
import type { AdapterContext } from "../../context.ts"
import { readSelection, select } from "../../shapes/sessions.ts"
import { failPrompt } from "./checks.ts"

/** What all plugins know of one session. */
interface Loan {
  inTurn: LimitFunction
  /** The plugins' turns that are under way. */
  turns: number
  /** What the user had chosen before those, and what the last of them switched to. */
  own?: Selection
  lent?: Selection
  /** A plugin has made the session, so no user has chosen anything, and a prompt's choice may stay. */
  isUnattended?: true
}

export function markUnattended(sessionID: string): void {
  getLoan(sessionID).isUnattended = true
}

/** As on a classic host: the default agent unless one is named, and that agent's model, or else the session's. */
export async function resolveSelection(
  adapter: AdapterContext,
  sessionID: string,
  wanted: Partial<Selection>,
  variant?: string,
): Promise<Selection> {
  const current = await readSelection(adapter, sessionID)
  const agents = (await adapter.context.agent.list()).data
  const agent = wanted.agent ? agents.find(({ id, name }) => wanted.agent === id || wanted.agent === name) : agents[0]
  if (!agent) {
    const names = agents.flatMap(({ id, hidden }) => (hidden ? [] : id)).join(", ")
    throw failPrompt(adapter, sessionID, `Agent not found: "${wanted.agent}". Available agents: ${names}`)
  }
  const model = wanted.model ?? agent.model ?? current.model
  return { agent: agent.id, model: variant ? { ...model, variant } : model }
}

/** Switches a session for one turn. The function that it gives is called when the turn is over. */
export async function borrowSession(
  adapter: AdapterContext,
  sessionID: string,
  wanted: Partial<Selection>,
): Promise<() => Promise<void>> {
  const loan = getLoan(sessionID)
  await loan.inTurn(async () => {
    const current = await readSelection(adapter, sessionID)
    if (!isDeepStrictEqual(current, loan.lent)) loan.own = current
    await select(adapter, sessionID, wanted)
    if (loan.isUnattended && wanted.agent) loan.own = undefined
    loan.lent = await readSelection(adapter, sessionID)
    loan.turns++
  })

  const open = adapter.once(returnOnClose)
  async function giveBack(): Promise<void> {
    if (!open.delete(giveBack)) return
    await loan
      .inTurn(async () => {
        if (--loan.turns) return
        const { own, lent } = loan
        Object.assign(loan, { own: undefined, lent: undefined })
        // The user may have chosen anew meanwhile.
        const isAsLent = isDeepStrictEqual(await readSelection(adapter, sessionID), lent)
        if (own && isAsLent && !isDeepStrictEqual(own, lent)) await select(adapter, sessionID, own)
      })
      .catch(swallow("switching a session back"))
  }
  open.add(giveBack)
  return giveBack
}

/** For `adapter.once`. `opencode run` ends its host as soon as the turn is over. */
function returnOnClose(adapter: AdapterContext): Set<() => Promise<void>> {
  const open = new Set<() => Promise<void>>()
  adapter.onClose(() => Promise.all([...open].map((giveBack) => giveBack())))
  return open
}

function getLoan(sessionID: string): Loan {
  const loans = shared("v2.loans.1", () => new Recent<string, Loan>(1_000))
  return getEntry(loans, sessionID, () => ({ inTurn: pLimit(1), turns: 0 }))
}
