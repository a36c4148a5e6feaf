// The classic hosts have no hook that holds a finished model request. They all make it with the AI SDK, which awaits its
// telemetry integrations before it reads the messages.

import { isDeepStrictEqual } from "node:util"
import { addTelemetryIntegration, switchOffNativeClient } from "../process/ai-sdk.ts"
import { shared, sharedSymbol } from "../process/shared-state.ts"
import type { Fields } from "../util/plain.ts"

/** The AI SDK's `onStart` event. Edits to `messages` and `providerOptions` take effect if they are made in place. */
export interface SdkRequest {
  model: { provider: string; modelId: string }
  system?: unknown
  messages: Fields[]
  providerOptions?: Record<string, Fields>
  headers?: Record<string, string>
  functionId?: string
  metadata?: Fields
}

/** `original` has the messages as they were before any plugin's editor. A throw stops the request. */
export type RequestEditor = (request: SdkRequest, original: Fields[]) => Promise<void>

/** Hosts copy the headers of `chat.headers` by a spread, which takes this along to the request that they belong to. */
export const EDITORS = sharedSymbol("request-editors.1")
type Headers = { [EDITORS]?: RequestEditor[] }

/** Call this in `chat.headers`, with its output, to edit that very request just before it is sent. */
export function editRequest(output: { headers?: unknown }, editor: RequestEditor): void {
  listen()
  const headers = output.headers as Headers
  const editors = [...(headers[EDITORS] ?? []), editor]
  Object.defineProperty(headers, EDITORS, {
    configurable: true,
    enumerable: true,
    // The hosts' experimental client shows its requests to nobody. They choose it just after they have copied the headers.
    get() {
      switchOffNativeClient()
      return editors
    },
  })
}

/**
 * Edits the requests for which no `chat.headers` runs. They may be any project's, or a plugin's own. An editor takes the
 * place of the one that had its key when the project was last opened.
 */
export function editUnhookedRequests(key: string, editor: RequestEditor): void {
  listen().unhooked.set(key, editor)
}

/** Whether the request asks for a session's title. MiMo names it; OpenCode 1.x and Kilo give it the agent `title`. */
export function isUnhookedTitle({ functionId }: SdkRequest): boolean {
  return functionId === "title.llm"
}

/** The session that a title is for. Kilo gives its title requests the id `title-<session>`. */
export function titledSession(requestSessionID: unknown): string {
  return String(requestSessionID).replace(/^title-/, "")
}

export function toClassicModel({ model }: SdkRequest): { providerID: string; modelID: string } {
  return { providerID: model.provider.replace(/\.[^.]*$/, ""), modelID: model.modelId }
}

/** Edits the system prompt of a request, which is in the options for a ChatGPT login and in the messages otherwise. */
export async function editSystem(request: SdkRequest, edit: (system: string[]) => Promise<string[]>): Promise<void> {
  const { messages, providerOptions = {} } = request
  const isSystem = ({ role }: Fields): boolean => role === "system"
  const own = messages.filter(isSystem)
  const holders = own.length ? [] : Object.values(providerOptions).filter((each) => each?.instructions)
  const texts = holders.length ? [String(holders[0]?.instructions)] : own.map(({ content }) => String(content))
  const system = (await edit([...texts])).filter(Boolean)
  if (isDeepStrictEqual(system, texts)) return
  for (const holder of holders) holder.instructions = system.join("\n")
  if (holders.length) return
  const edited = system.map((content) => ({ role: "system", content }))
  messages.splice(0, messages.length, ...edited, ...messages.filter((message) => !isSystem(message)))
}

/** How many tool calls of models have ended in this process. */
export function countToolCalls(): number {
  return listen().toolCalls
}

/** Whether a provider in this process has had an answer over HTTP. */
export function hasUsedHttp(): boolean {
  return listen().hasUsedHttp
}

function listen(): { unhooked: Map<string, RequestEditor>; toolCalls: number; hasUsedHttp: boolean } {
  return shared("classic.sdk-integration.1", () => {
    const state = { unhooked: new Map<string, RequestEditor>(), toolCalls: 0, hasUsedHttp: false }
    addTelemetryIntegration({
      onToolCallFinish: () => state.toolCalls++,
      onStepFinish({ response }: { response?: Fields }) {
        state.hasUsedHttp ||= Boolean(response?.headers)
      },
      async onStart(request: SdkRequest & { headers?: Headers }) {
        const editors = request.headers?.[EDITORS] ?? [...state.unhooked.values()]
        delete request.headers?.[EDITORS]
        if (!Array.isArray(request.messages)) return
        const original = [...request.messages]
        try {
          for (const editor of editors) await editor(request, original)
        } catch (error) {
          failRequest(request, error)
        }
      },
    })
    return state
  })
}

/** The AI SDK swallows what an integration throws, so the error is thrown when the SDK reads the messages. */
function failRequest({ messages }: SdkRequest, error: unknown): void {
  messages.splice(0, messages.length, {
    role: "user",
    get content() {
      throw error
    },
  })
}
