import { EventEmitter, once } from "node:events"
import { isDeepStrictEqual } from "node:util"
import { type Fields, fields, list } from "../util/plain.ts"
import { Recent } from "../util/recent.ts"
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

/** A part as it was before a hook, and where it stood. */
interface Snapshot {
  id: unknown
  messageID: string
  message: number
  position: number
  texts: string[]
  files: readonly string[]
}

const NO_FILES: readonly string[] = []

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
  /** Emits the id of a session when a hook has run for it. */
  readonly #recorded = new EventEmitter().setMaxListeners(0)

  /** Runs a hook that edits the conversation, which `read` gives as it stands, and notes what the hook changed. */
  async record(
    kind: "prompt" | "history",
    read: () => LoggedMessage[],
    runHook: () => Promise<unknown>,
  ): Promise<void> {
    const sessionID = read()[0]?.info?.sessionID
    const before = snapshotAll(read())
    await runHook()
    if (!sessionID) return

    const session = this.#sessions.get(sessionID) ?? newSession()
    this.#sessions.set(sessionID, session)
    session.usedAt = Date.now()
    const find = createPartFinder(read(), before)
    for (const old of before) {
      const part = find(old) ?? {}
      const edit = { before: old.texts, after: listTexts(part) }
      for (const url of old.files) if (!listFiles(part).includes(url)) session.removedFiles.add(getPayload(url))
      if (kind === "prompt") session.promptCuts.push(...listCuts(edit))
      else if (!hasSameCuts(session.history.get(old.id), edit)) session.history.set(old.id, edit)
    }
    this.#recorded.emit(sessionID)
  }

  /** Waits until `isDone`, which is asked whenever a hook has run for the session. False if the time ran out. */
  async until(sessionID: string, isDone: () => boolean, timeoutMs: number): Promise<boolean> {
    const signal = AbortSignal.timeout(timeoutMs)
    try {
      while (!isDone()) await once(this.#recorded, sessionID, { signal })
      return true
    } catch {
      return false
    }
  }

  /** Whether the transform has been shown this part, or without `partID`, anything of the session. */
  hasTransformed(sessionID: string, partID?: unknown): boolean {
    const history = this.#sessions.get(sessionID)?.history
    return Boolean(partID === undefined ? history?.size : history?.has(partID))
  }

  /** Whether the transform has removed anything from a recent session. */
  hasCuts(): boolean {
    const edits = [...this.#sessions.values()].flatMap(({ history }) => [...history.values()])
    return edits.some((edit) => listCuts(edit).length)
  }

  /** The sessions in which a hook has run since that time, the latest last. */
  usedSince(time: number): string[] {
    return [...this.#sessions].flatMap(([id, { usedAt }]) => (usedAt >= time ? id : []))
  }

  /** Removes what the transform removed from a session, or from these parts of it, and adds nothing that it added. */
  cutter(sessionID: string, partIDs?: unknown[]): Redactor {
    const { history } = this.#sessions.get(sessionID) ?? newSession()
    const cuts = (partIDs?.flatMap((id) => history.get(id) ?? []) ?? [...history.values()]).flatMap(listCuts)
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
        cuts ??= edits.flatMap(listCuts)
        return applyCuts(applyCuts(quote, promptCuts), cuts)
      },
      removesFile: (data) => sessions.some(({ removedFiles }) => removedFiles.has(getPayload(data))),
    }
  }
}

function listCuts(edit: Edit): Cut[] {
  edit.cuts ??= edit.before.flatMap((text, at) => findCuts(text, edit.after[at] ?? ""))
  return edit.cuts
}

/** Finding the cuts of a long text is slow, and a plugin makes the same edit at every step. */
function hasSameCuts(known: Edit | undefined, { before, after }: Edit): boolean {
  return Boolean(known?.cuts?.length) && isDeepStrictEqual([known?.before, known?.after], [before, after])
}

function getPayload(url: string): string {
  return url.replace(/^data:[^,]*,/, "")
}

function newSession(): Session {
  return { history: new Map(), promptCuts: [], removedFiles: new Set(), usedAt: 0 }
}

// The functions from here on run before every step, on the whole conversation.

/** The texts of a part that a model is sent. Of a tool call, its result comes first and its arguments after it. */
export function listTexts(part: Fields): string[] {
  if (part.type !== "tool") return addStrings([], part.ignored ? undefined : (part.text ?? part.prompt))
  const { output, error, input, time } = fields(part.state)
  return addStrings([(time as Fields)?.compacted ? "" : String(output ?? error ?? "")], input)
}

function addStrings(strings: string[], value: unknown): string[] {
  if (typeof value === "string") strings.push(value)
  else if (typeof value === "object") for (const key in value) addStrings(strings, (value as Fields)[key])
  return strings
}

function listFiles(part: Fields): readonly string[] {
  const files = part.type === "file" ? [part] : (part.state as Fields)?.attachments
  return files ? list(files).map(({ url }) => String(url)) : NO_FILES
}

function snapshotAll(messages: LoggedMessage[]): Snapshot[] {
  const snapshots: Snapshot[] = []
  messages.forEach(({ info, parts }, message) => {
    parts.forEach((part, position) => {
      const texts = listTexts(part)
      const files = listFiles(part)
      if (texts.length || files.length)
        snapshots.push({ id: part.id, messageID: info.id, message, position, texts, files })
    })
  })
  return snapshots
}

/** Finds what has become of a part. It is nearly always where it was, so an index is built only for one that is not. */
function createPartFinder(messages: LoggedMessage[], before: Snapshot[]): (old: Snapshot) => Fields | undefined {
  let index: { known: Set<unknown>; parts: Map<string, Fields[]> } | undefined
  return ({ id, messageID, message, position }) => {
    const usual = messages[message]?.parts[position]
    if (usual?.id === id) return usual
    index ??= {
      known: new Set(before.map((old) => old.id)),
      parts: new Map(messages.map(({ info, parts }) => [info.id, parts])),
    }
    const { known } = index
    const parts = index.parts.get(messageID) ?? []
    const same = parts.find((part) => part.id === id)
    if (same) return same
    // A plugin may put a copy with another id in a part's place.
    const copy = parts.find((part) => !known.has(part.id) && listTexts(part).length)
    if (copy) known.add(copy.id)
    return copy
  }
}
