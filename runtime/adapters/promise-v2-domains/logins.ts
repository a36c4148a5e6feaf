import type { IntegrationDraft, IntegrationMethodRegistration } from "@opencode-ai/plugin/v2/promise"
import type { IntegrationMethod } from "@opencode-ai/sdk/v2"
import { mapValues } from "es-toolkit/object"
import { toField, toQuestions } from "../../convert/login-forms.ts"
import type {
  Authorization,
  Editor,
  LoginMethod,
  MethodRegistration,
  OAuthCredential,
} from "../../opencode2/context.ts"
import type { Effects } from "./effects.ts"
import type { Outline } from "./transforms.ts"

const EDITOR = { list: true, update: true, remove: true } as const
export const INTEGRATION_OUTLINE: Outline = { ...EDITOR, get: true, method: EDITOR }

/** Even in the Promise flavour, the functions of an OAuth method return Effects. */
export function toIntegrationDraft(editor: Editor<"integration">, effects: Effects): IntegrationDraft {
  function toRegistration(registration: IntegrationMethodRegistration): MethodRegistration {
    const method = toMethod(registration.method)
    if (!("authorize" in registration)) return { ...registration, method } as MethodRegistration
    const { refresh } = registration
    const settle = (value: unknown) => effects.settle(value) as Promise<OAuthCredential>
    return {
      ...registration,
      method: method as LoginMethod & { type: "oauth" },
      refresh: refresh && ((credential) => settle(refresh(credential))),
      async authorize(answer) {
        // What `authorize` has opened, such as a server for the redirect, stays until the login has ended.
        const { value, close } = await effects.open(registration.authorize(mapValues(answer, String)))
        const { callback, ...flow } = value as { mode: string; callback: unknown }
        const finish = (code?: string): Promise<OAuthCredential> =>
          settle(flow.mode === "code" ? (callback as (code?: string) => unknown)(code) : callback).finally(close)
        return { ...flow, callback: flow.mode === "code" ? finish : finish() } as Authorization
      },
    }
  }

  return {
    list: () => editor.list(),
    get: (id) => editor.get(id),
    update: (id, edit) => editor.update(id, edit),
    remove: (id) => editor.remove(id),
    method: {
      list: (id) => editor.method.list(id).flatMap(toEarlyMethod),
      update: (registration) => editor.method.update(toRegistration(registration)),
      remove: (id, method) => editor.method.remove(id, toMethod(method)),
    },
  }
}

function toMethod(method: IntegrationMethod): LoginMethod {
  if (method.type !== "oauth") return method
  const { prompts, ...same } = method
  return (prompts?.length ? { ...same, form: prompts.map(toField) } : same) as LoginMethod
}

function toEarlyMethod(method: LoginMethod): IntegrationMethod | [] {
  if (method.type === "env") return { type: "env", names: [...method.names] }
  if (method.type === "key") return { type: "key", label: method.label }
  return method.type === "oauth"
    ? { type: "oauth", id: method.id, label: method.label, prompts: toQuestions(method.form) }
    : []
}
