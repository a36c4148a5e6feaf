// What held-prompts.ts (Kilo) and refused-prompts.ts (MiMo) share.

import type { SessionMessageResponse, SessionPromptData } from "@opencode-ai/sdk"
import { requestLike, type Send } from "../../../plugin/client-transport.ts"

/** A plugin's prompt on its way to the host, with its body in the host's names. */
export interface Prompt {
  send: Send
  request: Request
  body: NonNullable<SessionPromptData["body"]>
}

export type Message = SessionMessageResponse

/** Calls a route that is given relative to the prompt's own, for the same project. */
export function call({ send, request }: Prompt, method: string, route: string, body?: unknown): Promise<Response> {
  const url = new URL(route, request.url)
  for (const [key, value] of new URL(request.url).searchParams) url.searchParams.set(key, value)
  return send(requestLike(request, url, method, body))
}

export function isAsync({ request }: Prompt): boolean {
  return new URL(request.url).pathname.endsWith("/prompt_async")
}

/** What the route that the plugin called answers when it succeeds. */
export function accept(prompt: Prompt, message: Message): Response {
  return isAsync(prompt) ? new Response(null, { status: 204 }) : Response.json(message)
}
