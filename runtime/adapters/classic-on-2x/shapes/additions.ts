import { readAdditions } from "../../../convert/additions.ts"
import type { ModelRequest, Prompt, RequestPart } from "../../../opencode2/context.ts"
import { shared } from "../../../process/shared-state.ts"
import { type Fields, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** For some providers the host joins a message's texts with nothing between them. */
export const GAP = "\n\n"

/** The text parts that are meant for the model. A subtask becomes a request for that agent. */
export function spokenParts(parts: Fields[]): { text: string; synthetic: boolean }[] {
  return parts.flatMap((part) => {
    const words = text(part.type === "text" ? part.text : part.type === "subtask" ? part.prompt : undefined)
    return words && !part.ignored ? [{ text: words, synthetic: part.synthetic === true }] : []
  })
}

export function joined(parts: { text: string }[]): string {
  return parts.map((part) => part.text).join(GAP)
}

/** The files and agents among classic parts. Those that `original` has already keep what else the host knows of them. */
export function toPromptAttachments(parts: Fields[], original?: Prompt): Pick<Prompt, "files" | "agents"> {
  const files = parts
    .filter(({ type, url }) => type === "file" && typeof url === "string")
    .map(({ url, filename }) => ({ uri: String(url), ...(text(filename) && { name: String(filename) }) }))
    .map((file) => original?.files?.find(({ uri }) => uri === file.uri) ?? file)
  const agents = parts
    .flatMap((part) => text(part.type === "agent" ? part.name : part.type === "subtask" ? part.agent : undefined) ?? [])
    .map((name) => original?.agents?.find((agent) => agent.name === name) ?? { name })
  return { files, agents }
}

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
    request.messages[index] = {
      ...message,
      content: [
        ...before.map((text) => asPart(text + GAP)),
        ...message.content,
        ...after.map((text) => asPart(GAP + text)),
      ],
    }
  }
  if (system) request.system.push({ type: "text", text: system })
}
