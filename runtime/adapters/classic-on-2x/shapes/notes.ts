import type { Tokens } from "../../../opencode2/context.ts"
import { shared } from "../../../process/shared-state.ts"
import { getEntry } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"

/** What the classic plugins of a project know of a session, and the host does not store. */
export interface SessionNotes {
  /** The latest command that was run in it. */
  command?: { name: string; arguments: string; at: number; isSending: boolean }
  /** The latest time that a plugin kept it from going on after a compaction. */
  stop?: { at: number }
  /** The provider's latest response that was an error. */
  refusal?: { status: number; url?: string; headers: Record<string, string> }
  /** A plugin's own prompt for a summary, while that is being written. */
  summaryPrompt?: string
  /** What the answer to it took. */
  summaryTokens?: Tokens
}

export function getNotes({ directory }: { directory: string }, sessionID: string): SessionNotes {
  const sessions = shared(`v2.sessions.1 ${directory}`, () => new Recent<string, SessionNotes>(1_000))
  return getEntry(sessions, sessionID, () => ({}))
}
