// Host: OpenCode 2.2.5
// Behaviour: The host's own client for OpenAI-compatible servers drops the options that it does not know. That of
// OpenCode 1.x puts them in the request's body, which is how plugins set `user`, `metadata` or `chat_template_kwargs`.
// To see it without OCP: set `options.chat_template_kwargs` in a `context` hook, and log what the server is sent.

import { snakeCase } from "es-toolkit/string"
import type { SessionHooks } from "../../../opencode2/context.ts"
import { type Fields, parseRecord } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import type { RequestKind } from "../shapes/prompts.ts"

const PASSES_OPTIONS_ON = "@ai-sdk/openai-compatible"
/** The options that 1.x's client takes for itself. */
const TAKEN = ["reasoningEffort", "textVerbosity", "strictJsonSchema"]

type SendOptions = (request: { sessionID: string; kind: RequestKind; npm: string }, options: Fields) => Promise<void>

/** For `adapter.once`. Takes the options that a plugin has set for the request that is being prepared. */
export function createOptionSender({ context }: AdapterContext): SendOptions {
  const waiting = new Recent<string, [string, unknown][]>(256)
  let registered: Promise<unknown> | undefined

  async function addToBody(call: SessionHooks["http.request"]): Promise<void> {
    const options = waiting.get(`${call.sessionID} ${call.kind}`)
    const body = options?.length && parseRecord(await call.request.clone().text())
    if (!options || !body) return
    const dropped = options.filter(([key]) => key in body || !(snakeCase(key) in body))
    const headers = new Headers(call.request.headers)
    headers.delete("content-length")
    call.request = new Request(call.request, {
      headers,
      body: JSON.stringify({ ...body, ...Object.fromEntries(dropped) }),
    })
  }

  return async ({ sessionID, kind, npm }, options) => {
    const own = npm === PASSES_OPTIONS_ON ? Object.entries(options).filter(([key]) => !TAKEN.includes(key)) : []
    waiting.set(`${sessionID} ${kind}`, own)
    if (own.length) registered ??= context.session.hook("http.request", addToBody)
    await registered
  }
}
