import { randomUUID } from "node:crypto"
import { setTimeout as sleep } from "node:timers/promises"
import type { UserMessage } from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../profiles/error.ts"
import type { ClassicMessage, Selection } from "../../../convert/messages.ts"
import { toV2ModelRef } from "../../../convert/models.ts"
import { type PartInput, toPartInputs } from "../../../convert/prompts.ts"
import type { Context, InSession } from "../../../opencode2/context.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"

type Domain = Context["session"]
type Admission = Pick<Parameters<Domain["prompt"]>[0], "sessionID" | "id" | "delivery" | "resume">

interface Captured {
  parts: PartInput[]
  startsTurn: boolean
}

/** The session methods that make a session work. A classic session has no agent or model of its own; a prompt does. */
export interface Prompts {
  domain: Pick<Domain, "prompt" | "synthetic" | "command" | "wait" | "switchAgent" | "switchModel" | "compact">
  /** What was chosen for the session's next prompt. */
  selections: Map<string, Partial<Selection>>
  takeSelection(sessionID: string): Partial<Selection>
  /** The agent and model that the session's next prompt would get. */
  peekSelection(sessionID: string): Promise<Partial<Selection>>
  isBusy(sessionID: string): Promise<boolean>
  /** Runs a command's code, and returns what it sent to this session instead of sending it. */
  capture(sessionID: string, execute: () => Promise<void>): Promise<Captured>
}

const POLL_MS = 100
const STORED_POLL_MS = 10

export function createPrompts({ host, report, announce }: AdapterContext): Prompts {
  const selections = new Recent<string, Partial<Selection>>(512)
  const captures = new Map<string, Captured>()
  const turns = new Map<string, Promise<unknown>>()

  function takeSelection(sessionID: string): Partial<Selection> {
    const selection = selections.get(sessionID) ?? {}
    selections.delete(sessionID)
    return selection
  }

  /** Left unsaid, a classic prompt goes to the default agent, where 2.x stays with the session's. */
  async function peekSelection(id: string): Promise<Partial<Selection>> {
    await host.call((client) => client.session.get({ path: { id } }))
    const [last] = await host.readMessages(id, 1)
    let info = last?.info
    if (info?.role === "assistant") {
      const path = { id, messageID: info.parentID }
      info = (await host.call<ClassicMessage>((client) => client.session.message({ path }))).info
    }
    const user = info as UserMessage | undefined
    return { ...(user && { agent: user.agent, model: toV2ModelRef(user.model) }), ...selections.get(id) }
  }

  async function current(id: string): Promise<Partial<Selection>> {
    return { ...(await peekSelection(id)), ...takeSelection(id) }
  }

  async function isBusy(id: string): Promise<boolean> {
    const status = await host.call<Record<string, { type: string }>>((client) => client.session.status())
    return (status[id]?.type ?? "idle") !== "idle"
  }

  async function untilIdle(id: string): Promise<void> {
    while (await isBusy(id)) await sleep(POLL_MS)
  }

  /** A classic call resolves when its turn ends, and a 2.x call when it is queued. `wait` gets the difference. */
  function queue(id: string, start: () => Promise<unknown>): void {
    const turn = Promise.resolve(turns.get(id))
      .then(() => untilIdle(id))
      .then(start)
      .catch((error: unknown) => report.problem("prompt-failed", `a turn that it started failed: ${getMessage(error)}`))
      .finally(() => turns.get(id) === turn && turns.delete(id))
    turns.set(id, turn)
  }

  /** Starts a turn, and gives the id of the message that the host stores for it. One that has to queue has none yet. */
  async function startTurn(id: string, start: () => Promise<unknown>): Promise<string | undefined> {
    if (turns.has(id) || (await isBusy(id))) return void queue(id, start)
    const [before] = await host.readMessages(id, 1)
    queue(id, start)
    for (const turn = turns.get(id); ; await sleep(STORED_POLL_MS)) {
      const isOver = turns.get(id) !== turn
      const [last] = await host.readMessages(id, 1)
      if (last && last.info.id !== before?.info.id) return last.info.role === "user" ? last.info.id : last.info.parentID
      if (isOver) return undefined
    }
  }

  async function send(
    { sessionID: id, delivery, resume = true }: Admission,
    parts: PartInput[],
  ): Promise<string | undefined> {
    const { agent, model } = await current(id)
    const chosen = {
      agent,
      model: model && { providerID: model.providerID, modelID: model.id },
      variant: model?.variant,
    }
    const post = (noReply: boolean): Promise<ClassicMessage> =>
      host.call((client) => client.session.prompt({ path: { id }, body: { ...chosen, parts, noReply } }))
    // A turn in progress picks up a stored message at its next step, which is what "steer" means.
    if (!resume || (delivery !== "queue" && (await isBusy(id)))) return (await post(true))?.info?.id
    return startTurn(id, () => post(false))
  }

  async function admit<const Item>(input: Admission, item: Item, parts: PartInput[]) {
    const { sessionID, id, delivery, resume } = input
    const captured = captures.get(sessionID)
    if (captured) {
      captured.parts.push(...parts)
      captured.startsTurn ||= resume !== false
    }
    const stored = captured ? undefined : await send(input, parts)
    const time = { created: Date.now() }
    return { id: stored ?? id ?? `msg_${randomUUID()}`, sessionID, ...item, delivery: delivery ?? "steer", time }
  }

  async function wait({ sessionID }: InSession): Promise<void> {
    const captured = captures.get(sessionID)
    if (captured?.startsTurn) {
      captured.startsTurn = false
      await send({ sessionID }, captured.parts.splice(0))
    }
    while (turns.has(sessionID)) await turns.get(sessionID)
    await untilIdle(sessionID)
  }

  function select(sessionID: string, choice: Partial<Selection>): void {
    selections.set(sessionID, { ...selections.get(sessionID), ...choice })
  }

  const domain: Prompts["domain"] = {
    prompt: (input) =>
      admit(input, { type: "user", payload: { text: input.text, files: input.files as never } }, toPartInputs(input)),
    synthetic: ({ text, description, ...input }) =>
      admit(input, { type: "synthetic", payload: { text, description: description ?? undefined } }, [
        { type: "text", text, synthetic: true },
      ]),
    async command({ sessionID: id, name, text = "" }) {
      const { agent, model } = await current(id)
      const body = { command: name, arguments: text, agent, model: model && `${model.providerID}/${model.id}` }
      queue(id, () => host.call((client) => client.session.command({ path: { id }, body })))
    },
    async compact({ sessionID: id }) {
      const { model } = await current(id)
      const body = model && { providerID: model.providerID, modelID: model.id }
      const stored =
        body && (await startTurn(id, () => host.call((client) => client.session.summarize({ path: { id }, body }))))
      const item = { type: "compaction", payload: {}, delivery: "steer" } as const
      return { id: stored ?? `msg_${randomUUID()}`, sessionID: id, ...item, time: { created: Date.now() } }
    },
    wait,
    async switchAgent({ sessionID, agent }) {
      select(sessionID, { agent })
      announce("session.agent.selected", { sessionID, agent })
    },
    async switchModel({ sessionID, model }) {
      // As on 2.x, a model that is chosen without a variant does not get the agent's.
      select(sessionID, { model: { ...model, variant: model.variant ?? "default" } })
      announce("session.model.selected", { sessionID, model })
    },
  }

  async function capture(sessionID: string, execute: () => Promise<void>): Promise<Captured> {
    const captured: Captured = { parts: [], startsTurn: false }
    captures.set(sessionID, captured)
    try {
      await execute()
      return captured
    } finally {
      captures.delete(sessionID)
    }
  }

  return { domain, selections, takeSelection, peekSelection, isBusy, capture }
}
