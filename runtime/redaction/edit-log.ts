import { fields, list } from "../plain.ts"
import type { Fields } from "../v2/context.ts"
import { Recent } from "../v2/recent.ts"
import { applyCuts, type Cut, findCuts, REMOVED } from "./cuts.ts"

/** A classic message, as far as the log reads it. */
export interface LoggedMessage {
  info: { id: string; sessionID: string; role: string }
  parts: Fields[]
}

/** Does to a quote of the conversation what a plugin did to the conversation. */
export interface Redactor {
  text(quote: string): string
  /** `data` is a URL or base64. */
  removesFile(data: string): boolean
}

/** The texts of one part, before and after a hook. */
interface Edit {
  before: string[]
  after: string[]
  cuts?: Cut[]
}

interface Session {
  /** By part id: the latest edit of `experimental.chat.messages.transform`. */
  history: Map<unknown, Edit>
  /** What `chat.message` and `command.execute.before` removed before the prompt was stored. */
  promptCuts: Cut[]
  removedFiles: Set<string>
  usedAt: number
}

/** What one plugin has removed from recent sessions. It is kept in memory only, since it holds the secrets. */
export class EditLog {
  readonly #sessions = new Recent<string, Session>(32)
  readonly #waiting = new Set<{ sessionID: string; wake(): void }>()

  /** Runs a hook that edits the conversation, which `read` gives as it stands, and notes what the hook changed. */
  async record(
    kind: "prompt" | "history",
    read: () => LoggedMessage[],
    runHook: () => Promise<unknown>,
  ): Promise<void> {
    const sessionID = read()[0]?.info?.sessionID
    const before = read().map(({ info, parts }) => ({ id: info.id, parts: parts.map(snapshot) }))
    await runHook()
    if (!sessionID) return

    const session = this.#sessions.get(sessionID) ?? newSession()
    this.#sessions.set(sessionID, session)
    session.usedAt = Date.now()
    const edited = new Map(read().map(({ info, parts }) => [info.id, parts]))
    for (const { id, parts } of before) {
      const now = edited.get(id) ?? []
      // A plugin may put a copy with another id in a part's place.
      const copies = now.filter((part) => !parts.some((old) => old.id === part.id))
      for (const old of parts) {
        const after = snapshot(now.find((part) => part.id === old.id) ?? copies.shift() ?? {})
        for (const url of old.files) if (!after.files.includes(url)) session.removedFiles.add(payloadOf(url))
        const edit = { before: old.texts, after: after.texts }
        if (kind === "history") session.history.set(old.id, edit)
        else session.promptCuts.push(...cutsOf(edit))
      }
    }
    for (const waiter of this.#waiting) if (waiter.sessionID === sessionID) waiter.wake()
  }

  /** Waits until `isDone`, which is asked whenever a hook has run for the session. False if the time ran out. */
  async until(sessionID: string, isDone: () => boolean, timeoutMs: number): Promise<boolean> {
    if (isDone()) return true
    return new Promise((resolve) => {
      const end = (done: boolean): void => {
        clearTimeout(timer)
        this.#waiting.delete(waiter)
        resolve(done)
      }
      const waiter = { sessionID, wake: () => isDone() && end(true) }
      const timer = setTimeout(end, timeoutMs, false).unref()
      this.#waiting.add(waiter)
    })
  }

  /** Whether the transform has been shown this part, or without `partID`, anything of the session. */
  hasTransformed(sessionID: string, partID?: unknown): boolean {
    const history = this.#sessions.get(sessionID)?.history
    return Boolean(partID === undefined ? history?.size : history?.has(partID))
  }

  /** The sessions in which a hook has run since that time, the latest last. */
  usedSince(time: number): string[] {
    return [...this.#sessions].flatMap(([id, { usedAt }]) => (usedAt >= time ? id : []))
  }

  /** Removes what the transform removed from a session, and adds nothing that it added. */
  cutter(sessionID: string): Redactor {
    const cuts = [...(this.#sessions.get(sessionID)?.history.values() ?? [])].flatMap(cutsOf)
    return { text: (quote) => applyCuts(quote, cuts), removesFile: () => false }
  }

  /** The edits of one session, or of all for a request that does not say what it quotes. */
  redactor(sessionID?: string): Redactor {
    const sessions = [...this.#sessions].flatMap(([id, session]) => (!sessionID || id === sessionID ? session : []))
    const edits = sessions.flatMap(({ history }) => [...history.values()])
    const promptCuts = sessions.flatMap((session) => session.promptCuts)
    const whole = new Map<string, string>()
    for (const { before, after } of edits) {
      // A pruner removes one of two equal results. A text that was let through anywhere is no secret.
      for (const [at, text] of before.entries()) if (whole.get(text) !== text) whole.set(text, after[at] || REMOVED)
    }
    let cuts: Cut[] | undefined
    return {
      text(quote) {
        const known = quote && whole.get(quote)
        if (known) return known
        cuts ??= edits.flatMap(cutsOf)
        return applyCuts(applyCuts(quote, promptCuts), cuts)
      },
      removesFile: (data) => sessions.some(({ removedFiles }) => removedFiles.has(payloadOf(data))),
    }
  }
}

/** The texts of a part that a model is sent. Of a tool call, its result comes first and its arguments after it. */
export function textsOf(part: Fields): string[] {
  if (part.type !== "tool") return stringsIn(part.ignored ? undefined : (part.text ?? part.prompt))
  const { output, error, input, time } = fields(part.state)
  return [fields(time).compacted ? "" : String(output ?? error ?? ""), ...stringsIn(input)]
}

function snapshot(part: Fields): { id: unknown; texts: string[]; files: string[] } {
  const files = part.type === "file" ? [part] : list(fields(part.state).attachments)
  return { id: part.id, texts: textsOf(part), files: files.map(({ url }) => String(url)) }
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value]
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : []
}

function cutsOf(edit: Edit): Cut[] {
  edit.cuts ??= edit.before.flatMap((text, at) => findCuts(text, edit.after[at] ?? ""))
  return edit.cuts
}

function payloadOf(url: string): string {
  return url.replace(/^data:[^,]*,/, "")
}

function newSession(): Session {
  return { history: new Map(), promptCuts: [], removedFiles: new Set(), usedAt: 0 }
}
