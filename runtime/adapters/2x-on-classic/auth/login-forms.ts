import type { AuthHook } from "@opencode-ai/plugin"
import type { FormField } from "../../../opencode2/context.ts"
import type { Fields } from "../../../util/plain.ts"

type Field = FormField & { hidden?: boolean; default?: unknown }
const YES_NO = [
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
]

export function toPrompts(form: Field[] = []): AuthHook["methods"][number]["prompts"] {
  const asked = form.filter((field) => !field.hidden && field.type !== "external")
  return asked.map(
    ({ key, type, title: message = key, placeholder, options = type === "boolean" ? YES_NO : undefined, when }) => {
      const rule = when?.[0] && { when: { ...when[0], value: String(when[0].value) } }
      return options
        ? { type: "select", key, message, options, ...rule }
        : { type: "text", key, message, placeholder, ...rule }
    },
  )
}

/** A classic host answers every prompt with text. */
export function toAnswer(form: Field[] = [], inputs: Record<string, string>): Fields {
  const answers = form.map(({ key, type, default: fallback }) => {
    const text = inputs[key]
    if (!text) return [key, fallback]
    if (type === "number" || type === "integer") return [key, Number(text)]
    return [key, type === "boolean" ? text === "true" : type === "multiselect" ? [text] : text]
  })
  return Object.fromEntries(answers.filter(([, value]) => value !== undefined))
}
