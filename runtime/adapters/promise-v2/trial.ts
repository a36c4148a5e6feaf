// A plugin does not declare its models, so its hooks are tried on each. Taking a model off the host's own client cannot
// be undone for a request, so a model that may work without the plugin is taken only when a hook has acted on it.

import { isDeepStrictEqual } from "node:util"
import { getMessage } from "../../../profiles/error.ts"
import type { Reporter } from "../../report/reporter.ts"
import { traceSwallowed } from "../../report/trace.ts"
import { merged } from "../../util/plain.ts"
import { toModel, toOptions } from "./resolve.ts"
import { type Emitter, skipFailures, TIMEOUT_MS, within } from "./time-limit.ts"
import type { Events, ProviderRequest } from "./types.ts"

/** What a plugin does about a model: nothing, supply it, build on the host's provider, or throw or hang to no purpose. */
export type Interest = "none" | "supplies" | "extends" | "fails"

interface Verdict {
  interest: Interest
  /** Why it fails. */
  cause?: string
}

/** What hosts use for a provider that names no package. */
export const DEFAULT_PACKAGE = "@ai-sdk/openai-compatible"
/** A provider that is nobody's. How the hooks treat it shows what they do to the models of others. */
const STRANGER = "ocp-trial"
/** A hook that passes a model by does so within the first time, and one that is busy after the second is at work. */
const [AT_ONCE_MS, BUSY_MS] = [100, 1000]
/** The ways in which AI SDK providers give a language model, besides being called. */
const MODEL_METHODS = ["languageModel", "chat", "chatModel", "responses", "messages", "completion"]

/** The plugin's interest in each of the models. */
export async function findInterests(host: Emitter, requests: ProviderRequest[], report: Reporter): Promise<Interest[]> {
  const start = Date.now()
  // The controls come first, so that they are what meets a hook that is slow only the first time.
  const providers = [...new Map(requests.map((request) => [request.providerID, request]))]
  const controls = new Map(providers.map(([id, request]) => [id, startControl(host, request)]))
  const trials = requests.map((request) => ({ request, trial: tryHooks(host, request) }))
  // A hook that has supplied a model is given as long again for the others.
  const graceOver = new Promise<void>((resolve) => {
    for (const { trial } of trials) {
      trial.then(({ interest }) => interest === "supplies" && setTimeout(resolve, BUSY_MS + Date.now() - start).unref())
    }
  })

  async function judge(request: ProviderRequest, trial: Promise<Verdict>): Promise<Verdict> {
    const early = await within(BUSY_MS, trial)
    if (early && early.interest !== "fails") return early
    const control = controls.get(request.providerID)
    if ((await control?.passedAtOnce) && !worksAlone(request)) return { interest: "supplies" }
    // What hangs on a stranger's model too is not at work on this one.
    const givenUp = graceOver.then(() => (control?.isPending ? undefined : trial))
    const late = await within(TIMEOUT_MS - BUSY_MS, Promise.race([trial, givenUp]))
    return late ?? { interest: "fails", cause: "it did not return" }
  }

  const verdicts = await Promise.all(trials.map(({ request, trial }) => judge(request, trial)))
  reportFailures(requests, verdicts, report)
  return verdicts.map(({ interest }) => interest)
}

/** A plugin's hooks as they are to run when a model is used. Only the one that supplies the model can make it fail. */
export function chooseHooks(interest: Interest | undefined, host: Emitter, report: Reporter): Emitter {
  if (interest === "fails") return { emit: async () => {} }
  return interest === "supplies" ? host : skipFailures(host, report)
}

function startControl(host: Emitter, request: ProviderRequest): { isPending: boolean; passedAtOnce: Promise<boolean> } {
  const trial = tryHooks(host, asStranger(request)).finally(() => Object.assign(control, { isPending: false }))
  const passedAtOnce = within(AT_ONCE_MS, trial).then((verdict) => verdict?.interest === "none")
  const control = { isPending: true, passedAtOnce }
  return control
}

/** The trial has no stored credentials, so a hook that throws gets a second one, with a key that is made up. */
async function tryHooks(host: Emitter, request: ProviderRequest): Promise<Verdict> {
  try {
    return { interest: await runHooks(host, request) }
  } catch (error) {
    traceSwallowed(`trying aisdk hooks on ${request.providerID}/${request.modelID}`, error)
    if (request.options?.apiKey) return { interest: "fails", cause: getMessage(error) }
    return tryHooks(host, { ...request, options: { ...request.options, apiKey: STRANGER } })
  }
}

async function runHooks(host: Emitter, request: ProviderRequest): Promise<Interest> {
  const model = toModel(request)
  const options = merged(toOptions(request))
  let usedProvider = false
  const use = (): never => {
    usedProvider = true
    throw new Error("The provider is not loaded during a trial run.")
  }
  const forSdk: Events["sdk"] = { model, package: request.package, options }
  const sdk = Object.assign(use, Object.fromEntries(MODEL_METHODS.map((name) => [name, use])))
  const forLanguage: Events["language"] = { model, sdk, options }
  try {
    await host.emit("sdk", forSdk)
    if (!forSdk.sdk) await host.emit("language", forLanguage)
  } catch (error) {
    if (!usedProvider) throw error
  }
  if (usedProvider) return "extends"
  if (forSdk.sdk || forLanguage.language) return "supplies"
  return isDeepStrictEqual(options, merged(toOptions(request))) ? "none" : "extends"
}

/** The same model under another provider. A package of the AI SDK's own stays, since it tells no plugin's model apart. */
function asStranger(request: ProviderRequest): ProviderRequest {
  const name = isCommon(request.package) ? request.package : STRANGER
  const api = { ...toModel(request).api, package: name }
  return { ...request, providerID: STRANGER, package: name, model: { ...request.model, api } }
}

/** Whether the config gives the host all that it needs for a model: a client that it knows, and an address. */
function worksAlone({ package: name, options, model }: ProviderRequest): boolean {
  return isCommon(name) && Boolean(name !== DEFAULT_PACKAGE || options?.baseURL || model?.api?.url)
}

function isCommon(name: string): boolean {
  return name.startsWith("@ai-sdk/") || name === "@openrouter/ai-sdk-provider"
}

/** A plugin that serves its own models and rejects the others works as it should, so only the doctor hears of it. */
function reportFailures(requests: ProviderRequest[], verdicts: Verdict[], report: Reporter): void {
  const failed = requests.filter((_, at) => verdicts[at]?.interest === "fails")
  if (!failed.length) return
  const providers = [...new Set(failed.map(({ providerID }) => providerID))].join(", ")
  const { cause } = verdicts.find(({ interest }) => interest === "fails") ?? {}
  const tell = verdicts.some(({ interest }) => interest === "supplies") ? report.note : report.problem
  tell("promise-v2-trial", `the models of ${providers} run without its aisdk hooks, since one failed on them: ${cause}`)
}
