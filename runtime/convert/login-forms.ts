// The questions of a login: `prompts` on 1.x, and a `form` on 2.x.

import type { AuthHook } from "@opencode-ai/plugin"
import type { FormField, OAuthRegistration } from "../opencode2/context.ts"
import { defined } from "../util/plain.ts"

export type Question = NonNullable<AuthHook["methods"][number]["prompts"]>[number]
type Answer = Parameters<OAuthRegistration["authorize"]>[0]

const YES_NO = [
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
]

export function toQuestions(form: FormField[] = []): Question[] {
  return form.flatMap((field): Question | [] => {
    if (field.type === "external" || field.hidden) return []
    const { key, title: message = key, when: [rule] = [] } = field
    const common = { key, message, ...(rule && { when: { ...rule, value: String(rule.value) } }) }
    const options = field.type === "boolean" ? YES_NO : "options" in field && field.options
    if (options) return { type: "select", ...common, options: options.map(toChoice) }
    return { type: "text", ...common, placeholder: "placeholder" in field ? field.placeholder : undefined }
  })
}

function toChoice({ label, value, description: hint }: { label: string; value: string; description?: string }) {
  return defined({ label, value, hint })
}

/** A question with a `condition` function is always put, and may be left empty. */
export function toField(question: Question): FormField {
  const { key, message: title, when, condition } = question
  const common = { key, type: "string" as const, title, when: when && [when] }
  if (question.type === "text") return defined({ ...common, placeholder: question.placeholder })
  const options = question.options.map(({ label, value, hint }) => defined({ label, value, description: hint }))
  return defined({ ...common, options, required: !condition })
}

/** A classic host answers every question with text. */
export function toAnswer(form: FormField[] = [], inputs: Record<string, string>): Answer {
  const answers = form.map((field) => {
    const { key, type } = field
    const text = inputs[key]
    if (!text) return [key, "default" in field ? field.default : undefined]
    if (type === "number" || type === "integer") return [key, Number(text)]
    return [key, type === "boolean" ? text === "true" : type === "multiselect" ? [text] : text]
  })
  return defined(Object.fromEntries(answers))
}
