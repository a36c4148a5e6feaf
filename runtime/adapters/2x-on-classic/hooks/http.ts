import type { Hooks } from "@opencode-ai/plugin"
import { OcpError } from "../../../../profiles/error.ts"
import { toProviderFailure } from "../../../convert/errors.ts"
import { toV2ModelRef } from "../../../convert/models.ts"
import type { SessionHooks } from "../../../opencode2/context.ts"
import { mergeHooks } from "../../../plugin/merge-hooks.ts"
import { reportPatch } from "../../../process/self-check.ts"
import {
  editRequest,
  editUnhookedRequests,
  isUnhookedTitle,
  titledSession,
  toClassicModel,
} from "../../../redaction/model-requests.ts"
import { overwrite } from "../../../util/in-place.ts"
import { type Fields, fields, parseRecord, text } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { editWire, type WireEditor } from "../host/wire.ts"
import { createRequestKinds } from "../workarounds/request-kinds.ts"

type Subject = Omit<SessionHooks["http.request"], "request">
type Chat = Parameters<NonNullable<Hooks["chat.headers"]>>[0]

const ON_THE_WIRE = ["session.http.request", "session.http.response", "session.retry"] as const
const FIRST_RETRY_MS = 2000

/** The session hooks `model.request`, `http.request`, `http.response` and `retry`. */
export function createHttpHooks({ id, registry, report, input, host, plugin }: AdapterContext): Hooks {
  const watchesWire = ON_THE_WIRE.some(registry.has)
  if (!watchesWire && !registry.has("session.model.request")) return {}
  /** By session and kind of request: how many attempts in a row have failed. */
  const failures = new Recent<string, number>(256)
  /** The sessions whose latest request has yet to pass through `fetch`. */
  const awaited = new Recent<string, true>(256)

  async function decideRetry({ kind, ...subject }: Subject, response: Response): Promise<Response | number> {
    const attempt = (failures.get(`${subject.sessionID} ${kind}`) ?? 0) + 1
    failures.set(`${subject.sessionID} ${kind}`, attempt)
    const { status } = response
    const body = await response.clone().text()
    const message = text(fields(parseRecord(body)?.error).message) ?? response.statusText
    const hostRetries = status === 429 || status >= 500
    const delay = Number(response.headers.get("retry-after")) * 1000 || FIRST_RETRY_MS * 2 ** (attempt - 1)
    const event: SessionHooks["retry"] = {
      ...subject,
      error: toProviderFailure(message, status, body),
      attempt: attempt + 1,
      decision: hostRetries ? { retry: true, delay } : { retry: false },
    }
    await registry.run("session.retry", event)
    const { decision } = event
    if (!hostRetries) return decision.retry ? decision.delay : response
    if (!decision.retry) {
      // The host also repeats a request for the words of its error, so the provider's own cannot be passed on.
      return Response.json(
        { error: { message: "The request failed, and a plugin chose not to repeat it." } },
        { status: 400 },
      )
    }
    if (decision.delay === delay) return response
    const headers = new Headers(response.headers)
    headers.set("retry-after-ms", String(decision.delay))
    return new Response(body, { status, headers })
  }

  function createEditor(subject: Subject, from: string, to = from): WireEditor {
    return {
      reroute(request) {
        awaited.delete(subject.sessionID)
        if (to === from) return request
        const [old, next] = [from, to].map((url) => url.replace(/\/$/, "")) as [string, string]
        if (!request.url.startsWith(`${old}/`)) refuseAddress()
        return new Request(next + request.url.slice(old.length), request)
      },
      async request(request) {
        const event = { ...subject, request }
        await registry.run("session.http.request", event)
        return event.request
      },
      async response(response, request) {
        const event = { ...subject, request, response }
        await registry.run("session.http.response", event)
        if (event.response.ok) failures.delete(`${subject.sessionID} ${subject.kind}`)
        return event.response
      },
      ...(registry.has("session.retry") && { failure: (response) => decideRetry(subject, response) }),
    }
  }

  /** Going on would send the prompt, and headers meant for the new address, to the old one. */
  function refuseAddress(): never {
    const message =
      "it sends a request of this provider to another address, which OCP cannot do; the request is refused"
    report.problem("request-base-url", message)
    throw new OcpError("OCP_HOOK_UNSERVED", message, "Set the provider's baseURL to that address in the config.")
  }

  /** Runs `model.request`, and gives the editor for the wire where one is needed. */
  async function prepare(
    subject: Subject,
    { model, provider }: Pick<Chat, "model" | "provider">,
    headers: Record<string, string>,
  ) {
    const options = fields(provider.options)
    const baseURL = text(options.baseURL) || model.api.url
    const event: SessionHooks["model.request"] = { ...subject, baseURL, headers }
    await registry.run("session.model.request", event)
    overwrite(headers, event.headers)
    const isMoved = (event.baseURL ?? baseURL) !== baseURL
    // Only the AI SDK's own clients are sure to use `fetch`.
    const usesFetch = model.api.npm?.startsWith("@ai-sdk/")
    if (isMoved && (!usesFetch || !baseURL || options.fetch)) refuseAddress()
    if (!isMoved && !watchesWire) return undefined
    if (usesFetch && subject.kind === "primary") awaited.set(subject.sessionID, true)
    return createEditor(subject, baseURL, event.baseURL)
  }

  // MiMo runs no hook for a title, so its session is all that tells whose project it belongs to.
  const prompted = new Recent<unknown, true>(256)
  editUnhookedRequests(`${input.directory} http ${id}`, async (request) => {
    const sessionID = request.metadata?.sessionId
    if (!isUnhookedTitle(request) || !prompted.has(sessionID)) return
    const ref = toV2ModelRef(toClassicModel(request))
    const { providers } = await host.call<{ providers: Fields[] }>((client) => client.config.providers())
    const provider = providers.find((each) => each.id === ref.providerID)
    const model = fields(provider?.models)[ref.id] ?? { api: {} }
    const subject = { sessionID: String(sessionID), agent: "title", model: ref, kind: "title" as const }
    const editor = await prepare(subject, { model, provider: provider ?? {} } as Chat, request.headers ?? {})
    if (editor) editWire(request, editor)
  })

  const kinds = createRequestKinds()
  const hooks: Hooks = {
    "chat.message": async ({ sessionID }) => void prompted.set(sessionID, true),
    async "chat.headers"(chat, output) {
      const { sessionID, agent, model, message } = chat
      const kind = kinds.find(chat)
      if (kind === "title" && plugin.host.quirks.titleSkipsHooks) return
      const { variant } = kind === "title" ? {} : fields(message?.model)
      const ref = toV2ModelRef({ providerID: model.providerID, modelID: model.id, variant: text(variant) })
      const editor = await prepare(
        { sessionID: titledSession(sessionID), agent: kind === "compaction" ? message.agent : agent, model: ref, kind },
        chat,
        output.headers,
      )
      if (editor) editRequest(output, async (request) => editWire(request, editor))
    },
    async "experimental.text.complete"({ sessionID }) {
      if (awaited.has(sessionID)) reportPatch(report, "fetch", "its hooks for a model's HTTP requests do not run")
    },
  }
  return mergeHooks([kinds.hooks, hooks])
}
