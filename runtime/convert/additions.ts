import type { UserMessage } from "@opencode-ai/sdk/v2"
import type { Fields } from "../util/plain.ts"

/**
 * What a classic prompt holds beyond the one text of a 2.x prompt. It is stored as the message's `metadata.ocp`, so the
 * user sees their own words and the model gets all of it.
 */
export interface Additions {
  format?: 1
  /** The synthetic parts around the user's text. */
  before?: string[]
  after?: string[]
  /** Those parts and the ones that make up the user's text, in order, as a plugin left them. */
  layout?: { id?: string; length: number; metadata?: Fields }[]
  /** No user wrote the text itself. */
  synthetic?: boolean
  /** A plugin sent it without choosing its id. */
  unnamed?: boolean
  /** What a plugin's prompt said of itself. */
  info?: Partial<Pick<UserMessage, "agent" | "model" | "tools" | "format">>
  /** Joins the system prompt while this is the latest prompt. */
  system?: string
}

const NONE: Additions = {}

export function readAdditions(metadata: Fields | undefined): Additions {
  const additions = metadata?.ocp as Additions | undefined
  return additions?.format === 1 ? additions : NONE
}
