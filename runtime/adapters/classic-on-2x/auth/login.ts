import type { AuthHook } from "@opencode-ai/plugin"
import { toV2Credential } from "../../../convert/credentials.ts"
import { type Question, toField } from "../../../convert/login-forms.ts"
import type { Authorization, MethodRegistration, OAuthCredential } from "../../../opencode2/context.ts"
import { swallow } from "../../../report/trace.ts"
import { type Fields, fields, text, textFields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { FIRST_METHOD, findRenewed, saveAuth } from "./credentials.ts"
import { failLogin } from "./failure.ts"

type Method = AuthHook["methods"][number]

/** Offers the plugin's methods in the host's own login. */
export async function serveLogin(adapter: AdapterContext, { provider, methods = [] }: AuthHook): Promise<void> {
  const registrations = methods.map((method, index) => toRegistration(adapter, provider, method, index))
  await adapter.transform("login", adapter.context.integration, (editor) => {
    for (const registration of registrations) editor.method.update(registration)
  })
}

function toRegistration(
  adapter: AdapterContext,
  integrationID: string,
  method: Method,
  index: number,
): MethodRegistration {
  const { label, prompts = [] } = method
  const form = prompts.length ? { form: prompts.map(toField) } : {}
  if (!method.authorize) return { integrationID, method: { type: "key", label, ...form } }
  const id = index ? `${FIRST_METHOD}-${index + 1}` : FIRST_METHOD

  async function finish(outcome: Promise<unknown>, inputs: Fields): Promise<OAuthCredential> {
    const result = fields(await outcome)
    if (result.type !== "success") throw new Error(`${adapter.plugin.name} reports that the login failed`)
    const auth = method.type === "api" ? { ...result, metadata: { ...inputs, ...fields(result.metadata) } } : result
    const other = text(result.provider)
    if (other && other !== integrationID) await saveAuth(adapter, other, auth)
    return toV2Credential(auth, id)
  }

  async function authorize(answer: Fields): Promise<Authorization> {
    const inputs = textFields(answer)
    for (const question of prompts) check(question, inputs)
    if (method.type === "api") {
      const callback = finish(Promise.resolve(method.authorize?.(inputs)), inputs)
      await callback
      return { mode: "auto", url: "", instructions: "", callback }
    }
    // Plugins take `inputs` as the sign of a terminal that they can ask on, and the server has none.
    const flow = await method.authorize(prompts.length ? inputs : undefined)
    const shown = { url: text(flow.url) ?? "", instructions: text(flow.instructions) ?? "" }
    if (flow.method === "code") {
      const callback = (code: string) => adapter.run(async () => finish(flow.callback(code), inputs)).catch(failLogin)
      return { ...shown, mode: "code", callback }
    }
    const callback = finish(flow.callback(), inputs)
    // The host may give the attempt up before it has looked at this.
    callback.catch(swallow("finishing a login"))
    return { ...shown, mode: "auto", callback }
  }

  return {
    integrationID,
    method: { type: "oauth", id, label, ...form },
    authorize: (answer) => adapter.run(() => authorize(answer)).catch(failLogin),
    // A classic plugin renews its own tokens. This is the host's one offer to store them.
    refresh: (credential) => findRenewed(adapter, integrationID, credential),
  }
}

function check(question: Question, inputs: Record<string, string>): void {
  const { key, when, condition } = question
  const skipped = (when && (inputs[when.key] === when.value) !== (when.op === "eq")) || condition?.(inputs) === false
  if (skipped) return void delete inputs[key]
  inputs[key] ??= ""
  const complaint = question.type === "text" && question.validate?.(inputs[key])
  if (complaint) throw new Error(`${question.message}: ${complaint}`)
}
