// A classic host's `APIError` has the provider's headers, from which plugins learn when a rate limit ends.

import type { AssistantMessage } from "@opencode-ai/sdk/v2"
import type { ClassicEvent } from "../../../convert/events/to-classic.ts"
import { fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { getNotes } from "../shapes/notes.ts"

export async function noteRefusals(adapter: AdapterContext): Promise<void> {
  await adapter.context.session.hook("http.response", ({ sessionID, kind, request, response }) => {
    if (response.ok || kind === "title") return
    const { status, headers } = response
    // A login's own `fetch` gets the request under a `data:` address.
    const url = request.url.startsWith("http") ? request.url : undefined
    getNotes(adapter, sessionID).refusal = { status, url, headers: Object.fromEntries(headers) }
  })
}

export function addResponses(adapter: AdapterContext, events: ClassicEvent[]): void {
  for (const event of events) {
    const { sessionID, info } = fields(event.properties)
    const { error } = (info ?? event.properties) as Pick<AssistantMessage, "error">
    if (error?.name !== "APIError") continue
    const { refusal } = getNotes(adapter, String(sessionID))
    if (!refusal || refusal.status !== error.data.statusCode) continue
    error.data.responseHeaders = refusal.headers
    if (refusal.url) error.data.metadata = { url: refusal.url }
  }
}
