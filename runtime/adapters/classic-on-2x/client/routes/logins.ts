import { setTimeout as delay } from "node:timers/promises"
import type { AuthHook } from "@opencode-ai/plugin"
import { type Question, toAnswer, toQuestions } from "../../../../convert/login-forms.ts"
import type { FormField } from "../../../../opencode2/context.ts"
import { createBadRequest, readBody } from "../../../../plugin/routes/checks.ts"
import { type Fields, textFields } from "../../../../util/plain.ts"
import { saveAuth } from "../../auth/credentials.ts"
import type { AdapterContext } from "../../context.ts"
import { createRefusal, type Routes } from "../routes.ts"
import { callHost, type Item, reportAbsent } from "./host.ts"

type Method = Pick<AuthHook["methods"][number], "type" | "label" | "prompts">

/** A login that the host has begun. */
export interface Attempt {
  integrationID: string
  attemptID: string
  url: string
  instructions: string
  mode: "auto" | "code"
}

export const LOGINS: Routes = {
  async "PUT /auth/{id}"(adapter, { id, body }) {
    if (body.type === "wellknown") throw reportAbsent(adapter, "PUT /auth/{id}", "store a well-known login")
    const needed = body.type === "api" ? [body.key] : body.type === "oauth" ? [body.access, body.refresh] : [undefined]
    // Unlike OpenCode 1.x, this does not quote the credential.
    const shown = JSON.stringify({ type: body.type })
    if (needed.some((value) => typeof value !== "string")) throw createBadRequest(`Expected Auth, got ${shown}`)
    await saveAuth(adapter, id, body)
    return true
  },

  "DELETE /auth/{id}": (adapter, { id }) => removeLogin(adapter, id),

  async "GET /provider/auth"(adapter) {
    const { data } = await adapter.context.integration.list()
    const offers = data
      .filter(({ metadata }) => metadata?.source !== "mcp")
      .map((integration) => [integration.id, listMethods(adapter, integration)] as const)
    return Object.fromEntries(offers.filter(([, methods]) => methods.length))
  },

  async "POST /provider/{id}/oauth/authorize"(adapter, input) {
    const { method: index, inputs } = readBody(input, { method: "number", inputs: "object?" })
    const { id: integrationID } = input
    const integration = (await adapter.context.integration.list()).data.find(({ id }) => id === integrationID)
    const method = integration && listMethods(adapter, integration)[index]
    if (!method) throw new Error(`${integrationID} has no login method ${index}`)
    const own = integration.methods.find((each) => each.type === "oauth" && each.label === method.label)
    if (method.type !== "oauth" || own?.type !== "oauth") return null
    const answers = textFields(inputs)
    validate(adapter, method.prompts, answers)
    const call = { integrationID, methodID: own.id, answer: toAnswer(own.form as FormField[], answers) }
    const { data } = await adapter.context.integration.oauth.connect(call)
    adapter.once(createAttempts).set(integrationID, { ...data, integrationID })
    return { url: data.url, method: data.mode, instructions: data.instructions }
  },

  async "POST /provider/{id}/oauth/callback"(adapter, input) {
    const { code } = readBody(input, { method: "number", code: "string?" })
    const attempt = adapter.once(createAttempts).get(input.id)
    if (!attempt) throw refuseLogin("OauthMissing", { providerID: input.id })
    if (attempt.mode === "code" && !code) throw refuseLogin("OauthCodeMissing", { providerID: input.id })
    await finishAttempt(adapter, attempt, code, input.signal).catch(() => {
      throw refuseLogin("OauthCallbackFailed", {})
    })
    return true
  },
}

/** For `adapter.once`: the latest attempt for each integration. */
export const createAttempts = (): Map<string, Attempt> => new Map()

/** Resolves once the host has stored the credential. */
export async function finishAttempt(
  { context }: AdapterContext,
  { integrationID, attemptID, mode }: Attempt,
  code: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { oauth } = context.integration
  if (mode === "code") await oauth.complete({ integrationID, attemptID, code })
  for (;;) {
    const { data } = await oauth.status({ integrationID, attemptID })
    if (data.status === "complete") return
    if (data.status !== "pending") throw new Error(data.status === "failed" ? data.message : "the login has expired")
    await delay(100, undefined, { signal })
  }
}

/** 2.x can hold several accounts for a provider. A classic plugin has seen only the active one, so the others stay. */
export async function removeLogin(adapter: AdapterContext, integrationID: string): Promise<true> {
  const active = await adapter.context.integration.connection.active(integrationID)
  if (active?.type === "credential") await callHost(adapter, adapter, `DELETE /api/credential/${active.id}`)
  return true
}

/** As on OpenCode 1.x, the last plugin's methods replace all others, and a provider that takes just a key has none. */
function listMethods({ peers }: AdapterContext, { id, methods }: Item<"integration">): Method[] {
  const hook = [...peers].map(({ hooks }) => hooks.auth).findLast((auth) => auth?.provider === id)
  if (hook) return hook.methods.map(({ type, label, prompts }) => ({ type, label, prompts }))
  const offered = methods.flatMap((method): Method[] => {
    if (method.type !== "oauth" && method.type !== "key") return []
    const prompts = toQuestions(method.form as FormField[])
    const { label = "API key" } = method
    return [{ type: method.type === "key" ? "api" : "oauth", label, ...(prompts.length > 0 && { prompts }) }]
  })
  const isPlain = offered.every(({ type, prompts }) => type === "api" && !prompts)
  return isPlain ? [] : offered.sort((one, other) => other.type.localeCompare(one.type))
}

function validate(adapter: AdapterContext, questions: Question[] = [], answers: Record<string, string>): void {
  for (const question of questions) {
    const answer = answers[question.key]
    const message = question.type === "text" && answer !== undefined && adapter.run(() => question.validate?.(answer))
    if (message) throw refuseLogin("ValidationFailed", { field: question.key, message })
  }
}

function refuseLogin(name: string, data: Fields): Error {
  return createRefusal(400, { name: `ProviderAuth${name}`, data })
}
