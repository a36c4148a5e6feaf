// Host: MiMo Code 0.1.15 (quirk `titleSkipsHooks`)
// Behaviour: The request for a session's title passes none of the hooks that edit a request, so it lacks the headers that a
// plugin adds for a provider, and no hook chooses its model.
// To see it without OCP: log `agent` in `chat.headers` during a first prompt. It is never `title`.

import type { Config, Provider } from "@opencode-ai/sdk/v2"
import {
  editSystem,
  editUnhookedRequests,
  isUnhookedTitle,
  type SdkRequest,
  toClassicModel,
} from "../../../redaction/model-requests.ts"
import { overwrite } from "../../../util/in-place.ts"
import { type Fields, fields, textFields, texts } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext, HookTable } from "../context.ts"

export const SMALL_MODEL = "experimental.provider.small_model"
const SYSTEM = "experimental.chat.system.transform"

/** What the plugins of a project share. */
interface Titles {
  count: number
  /** The setting that a hook has made, as opposed to the user. */
  chosen?: string
}

/** `hooks` speak the host's names. The sampling settings of that request are fixed before OCP sees it. */
export function titleHooks(hooks: HookTable, adapter: AdapterContext): HookTable {
  const { [SYSTEM]: transform, "chat.params": onParams, "chat.headers": onHeaders, [SMALL_MODEL]: choose } = hooks
  if (!transform && !onParams && !onHeaders && !choose) return {}
  const { client, directory } = adapter.input
  const titles = adapter.common("classic.titles.1", (): Titles => ({ count: 0 }))
  /** The first prompt of each session of this project. */
  const prompts = new Recent<string, Fields>(256)
  let config: Config | undefined

  async function findProvider(id: unknown): Promise<Provider | undefined> {
    const { data } = await client.config.providers()
    return data?.providers.find((each) => each.id === id) as Provider | undefined
  }

  async function editTitleRequest(request: SdkRequest & Fields): Promise<void> {
    const sessionID = String(request.metadata?.sessionId)
    const message = isUnhookedTitle(request) && prompts.get(sessionID)
    if (!message) return
    const { providerID, modelID } = toClassicModel(request)
    const provider = await findProvider(providerID)
    const model = Object.values(provider?.models ?? {}).find(({ api }) => api.id === modelID)
    if (!model) return

    if (transform) {
      await editSystem(request, async (system) => {
        const edited = { system }
        await transform({ sessionID, model }, edited)
        return texts(edited.system) ?? system
      })
    }
    const input = { sessionID, agent: "title", model, provider, message }
    const [options = {}] = Object.values(request.providerOptions ?? {})
    const { temperature, topP, topK, maxOutputTokens } = request
    const params = { temperature, topP, topK, maxOutputTokens, options }
    await onParams?.(input, params)
    overwrite(options, fields(params.options))
    const added = { headers: {} }
    await onHeaders?.(input, added)
    Object.assign(fields(request.headers), textFields(added.headers))
  }

  /** MiMo reads `small_model` just after the first prompt is stored. */
  async function chooseModel(sessionID: string, { providerID }: Fields): Promise<void> {
    if (!choose || !config || (config.small_model && config.small_model !== titles.chosen)) return
    const { data: session } = await client.session.get({ path: { id: sessionID } })
    if (fields(session).titleSource !== "fallback" || session?.parentID) return
    const provider = await findProvider(providerID)
    const output: { model?: Fields } = { model: undefined }
    if (provider) await choose({ provider }, output)
    if (output.model) titles.chosen = config.small_model = `${output.model.providerID}/${output.model.id}`
    else if (!titles.chosen?.startsWith(`${providerID}/`)) titles.chosen = config.small_model = undefined
  }

  editUnhookedRequests(`${directory} title ${titles.count++}`, (request) =>
    editTitleRequest(request as SdkRequest & Fields),
  )
  return {
    ...(choose && {
      async config(given, none) {
        config = given
        await hooks.config?.(given, none)
      },
    }),
    async "chat.message"(input, output) {
      await hooks["chat.message"]?.(input, output)
      const [sessionID, message] = [String(input.sessionID), fields(output.message)]
      if (prompts.has(sessionID)) return
      prompts.set(sessionID, message)
      await chooseModel(sessionID, fields(message.model))
    },
  }
}
