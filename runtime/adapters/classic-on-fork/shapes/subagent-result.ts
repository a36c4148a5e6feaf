// What MiMo's `actor` and its subagent say to each other, and the host's other notes, in OpenCode's forms.

import { actorResult, backgroundTaskResult, type ResultView, taskResult } from "../../../tools/result-texts.ts"
import { type Fields, fields } from "../../../util/plain.ts"
import type { Sessions } from "../subagents/sessions.ts"
import { type Lens, fields as members, overlay, text } from "./lens.ts"

const STARTED = /^Background sub-session started\. actor_id: (\S+)\n.*$/m
const NOTIFICATION =
  /^<actor-notification>\nBackground sub-session "(.*?)" \(actor_id: ([^)]*)\) (completed|finished|ended|failed)[^\n]*\n.*?(?:Result|Error): (.*)\n<\/actor-notification>$/s
/** How MiMo and OpenCode begin the note before an attached file's text. */
const READ_NOTE = [
  'Called the `read` tool with the following input: {"file_path":',
  'Called the Read tool with the following input: {"filePath":',
] as const
/** MiMo adds its rules for the answer to the prompt of some subagents. */
const ANSWER_RULES = "\n\n---\n\n## Return format (required)\n"

/** The lens for the result of a subagent call, or for the state of its part. */
export function showSubagentResult(args: Fields, sessions?: Sessions): Lens {
  return (result) => {
    const { sessionId, actorId } = fields(fields(result).metadata)
    const child = typeof sessionId === "string" && actorId ? sessions?.findOwner(sessionId, actorId) : undefined
    const isBackground = args.background === true
    const ids = child && { parentSessionId: sessionId, sessionId: child }
    const metadata = overlay({ ...ids, ...(child && isBackground && { background: true, jobId: child }) })
    const output = text((own) => withID(showStart(own) ?? actorResult(own), actorId, child))
    return members({ metadata, output })(result)
  }
}

/** The lens for the text of a part that MiMo has written or added to, if this is one. */
export function chooseTextLens(part: Fields, sessions: Sessions): Lens | undefined {
  const own = String(part.text)
  if (part.synthetic && own.startsWith(READ_NOTE[0])) {
    return text(() => ({
      shown: own.replace(...READ_NOTE),
      back: (edited) => edited.replace(READ_NOTE[1], READ_NOTE[0]),
    }))
  }
  if (part.synthetic) {
    const view = own.startsWith("<actor-notification>") && showNotification(own, String(part.sessionID), sessions)
    return view ? text(() => view) : undefined
  }
  const at = part.time ? -1 : own.lastIndexOf(ANSWER_RULES)
  return at < 0 ? undefined : text(() => ({ shown: own.slice(0, at), back: (edited) => edited + own.slice(at) }))
}

function showStart(own: string): ResultView | undefined {
  const [match, id] = STARTED.exec(own) ?? []
  if (!match || own.includes("<actor_result")) return undefined
  const classic = backgroundTaskResult(id)
  return { shown: own.replace(match, () => classic), back: (edited) => edited.replace(classic, () => match) }
}

function showNotification(own: string, sessionID: string, sessions: Sessions): ResultView | undefined {
  const [match, description, actorID, outcome, answer] = NOTIFICATION.exec(own) ?? []
  if (!match) return undefined
  const hasFailed = outcome === "failed"
  const result = taskResult(actorID, hasFailed ? "error" : "completed", answer)
  const shown = withSummary(result, `Background task ${hasFailed ? "failed" : "completed"}: ${description}`)
  return withID({ shown, back: String }, actorID, sessions.findOwner(sessionID, actorID))
}

function withSummary(result: string, summary: string): string {
  return result.replace("\n", () => `\n<summary>${summary}</summary>\n`)
}

/** The model goes on reading the actor's id, which is the one that its tool takes. */
function withID({ shown, back }: ResultView, actorID: unknown, child: string | undefined): ResultView {
  const [own, classic] = [`<task id="${actorID}"`, `<task id="${child ?? actorID}"`]
  return { shown: shown.replace(own, () => classic), back: (edited) => back(edited.replace(classic, () => own)) }
}
