import type { Hooks } from "@opencode-ai/plugin"
import { toV2ModelRef } from "../../../convert/models.ts"
import type { ModelRef, RequestMessage, SessionHooks } from "../../../opencode2/context.ts"
import {
  editRequest,
  editSystem,
  editUnhookedRequests,
  isUnhookedTitle,
  type SdkRequest,
  titledSession,
  toClassicModel,
} from "../../../redaction/model-requests.ts"
import { refill } from "../../../util/in-place.ts"
import { type Fields, list, text } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { listTexts, toParts } from "../workarounds/system-edit.ts"

/** The session hook `title`. No classic hook holds that request, so it is edited just before it is sent. */
export function createTitleHooks({ id, registry, input, host }: AdapterContext): Hooks {
  if (!registry.has("session.title")) return {}

  async function editTitle(request: SdkRequest, sessionID: string, model: ModelRef): Promise<void> {
    await editSystem(request, async (system) => {
      const { messages } = request
      const said = messages.filter(({ role }) => role !== "system")
      const event: SessionHooks["title"] = {
        sessionID,
        model,
        system: toParts(system),
        messages: [toRequestMessage(said)],
        options: {},
      }
      await registry.run("session.title", event)
      if (event.result) {
        await host.call((client) => client.session.update({ path: { id: sessionID }, body: { title: event.result } }))
        // The host only logs a failed title request, and keeps the session's title. MiMo would repeat any other failure.
        throw new DOMException("A plugin has given this session its title, so no model is asked.", "AbortError")
      }
      refill(messages, event.messages.map(toSdkMessage))
      return listTexts(event.system)
    })
  }

  // MiMo runs no hook for a title, so its session is all that tells whose project it belongs to.
  const prompted = new Recent<unknown, true>(256)
  const notePrompt = async ({ sessionID }: { sessionID: string }): Promise<void> => void prompted.set(sessionID, true)
  editUnhookedRequests(`${input.directory} title ${id}`, async (request) => {
    const sessionID = request.metadata?.sessionId
    if (!isUnhookedTitle(request) || !prompted.has(sessionID)) return
    await editTitle(request, String(sessionID), toV2ModelRef(toClassicModel(request)))
  })

  return {
    "chat.message": notePrompt,
    "command.execute.before": notePrompt,
    async "chat.headers"({ sessionID, agent, model }, output) {
      if (agent !== "title") return
      const ref = { providerID: model.providerID, id: model.id }
      editRequest(output, (request) => editTitle(request, titledSession(sessionID), ref))
    },
  }
}

/** OpenCode 2.x asks for a title with one text, so files are left out. */
function toRequestMessage(messages: Fields[]): RequestMessage {
  const texts = messages.flatMap(
    ({ content }) => text(content) ?? list(content).flatMap((part) => text(part.text) ?? []),
  )
  return { role: "user", content: toParts([texts.join("\n")]) }
}

function toSdkMessage({ role, content }: RequestMessage): Fields {
  const texts = text(content) ?? list(content).flatMap((part) => text(part.text) ?? [])
  return { role: role === "assistant" ? role : "user", content: [texts].flat().join("\n") }
}
