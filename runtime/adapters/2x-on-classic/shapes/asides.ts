// `session.generate` makes a request beside the conversation. It passes the classic hooks, which know it by these.

/** How the id of its question begins. */
export const ASIDE_PREFIX = "msg_aside_"

/** How its system prompt begins. */
export const ASIDE_PROMPT = "Answer the last message in text, from the conversation so far. No tools are available."

export function isAside(message: { id?: string } | undefined): boolean {
  return message?.id?.startsWith(ASIDE_PREFIX) === true
}
