import { readAdditions } from "../../../convert/additions.ts"
import { withContent } from "../../../convert/history/from-classic.ts"
import { GAP } from "../../../convert/prompts.ts"
import type { ModelRequest, RequestPart } from "../../../opencode2/context.ts"
import { shared } from "../../../process/shared-state.ts"
import type { AdapterContext } from "../context.ts"

/** For `adapter.once`. */
export async function serveAdditions({ context }: AdapterContext): Promise<void> {
  for (const name of ["context", "compaction", "generate"] as const) await context.session.hook(name, expandAdditions)
}

/** Puts the stored additions into a request, once, whichever plugin comes to it first. */
export function expandAdditions(request: ModelRequest): void {
  const expanded = shared("v2.expanded.1", () => new WeakSet<ModelRequest>())
  if (expanded.has(request)) return
  expanded.add(request)
  const asPart = (text: string): RequestPart => ({ type: "text", text })
  let system: string | undefined
  for (const [index, message] of request.messages.entries()) {
    if (message.role !== "user" || !message.metadata) continue
    const additions = readAdditions(message.metadata)
    const { before = [], after = [] } = additions
    system = additions.system
    if (!before.length && !after.length) continue
    request.messages[index] = withContent(message, [
      ...before.map((text) => asPart(text + GAP)),
      ...message.content,
      ...after.map((text) => asPart(GAP + text)),
    ])
  }
  if (system) request.system.push({ type: "text", text: system })
}
