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
export function createTitleHooks({ id, registry, input }: AdapterContext): Hooks {
  if (!registry.has("session.title")) return {}

  async function editTitle(request: SdkRequest, sessionID: string, model: ModelRef): Promise<void> {
    await editSystem(request, async (system) => {
      const { messages } = request
      const said = messages.filter(({ role }) => role !== "system")
      const event: SessionHooks["title"] = {
        sessionID,
        model,
        system: toParts(system),
        messages: said.map(toRequestMessage),
        options: {},
      }
      await registry.run("session.title", event)
      // The host asks its model in any case. Where the plugin has a title, that is all that the model is told.
      const given = event.result && [{ role: "user", content: `Reply with exactly this title: ${event.result}` }]
      refill(messages, given || event.messages.map(toSdkMessage))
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

/** OpenCode 2.x asks for a title with text alone, so files are left out. */
function toRequestMessage({ role, content }: Fields): RequestMessage {
  const texts = typeof content === "string" ? [content] : list(content).flatMap((part) => text(part.text) ?? [])
  return { role: role === "assistant" ? role : "user", content: toParts(texts) }
}

function toSdkMessage({ role, content }: RequestMessage): Fields {
  const texts = text(content) ?? list(content).flatMap((part) => text(part.text) ?? [])
  return { role: role === "assistant" ? role : "user", content: [texts].flat().join("\n") }
}
