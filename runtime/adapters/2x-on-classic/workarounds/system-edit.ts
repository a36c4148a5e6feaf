// Host: OpenCode 1.x, Kilo and MiMo Code, every release
// Behaviour: A 2.x request event is due when the host shows its messages, but the host shows its system prompt only
// afterwards. So the plugin edits the previous step's, and its edit is carried over.
// To see it without OCP: log in both `experimental.chat.*.transform` hooks. That for the messages comes first.

import type { AgentRequest } from "../../../opencode2/context.ts"

type SystemPart = AgentRequest["system"][number]

/** The `system` of a 2.x request event. */
export interface SystemEdit {
  parts: SystemPart[]
  /** The host's prompt with the edit made, or undefined where the edit rests on text that turned out to differ. */
  applyTo(actual: string[], edited: SystemPart[]): string[] | undefined
}

export function createSystemEdit(expected: string[] | undefined): SystemEdit {
  let wasTouched = false
  const given = (expected?.length ? expected : [""]).map((initial): SystemPart => {
    let text = initial
    return {
      type: "text",
      get text() {
        wasTouched = true
        return text
      },
      set text(next) {
        wasTouched = true
        text = next
      },
    }
  })
  return {
    parts: [...given],
    applyTo(actual, edited) {
      if (expected?.length === actual.length && expected.every((text, at) => text === actual[at]))
        return listTexts(edited)
      const at = edited.indexOf(given[0] as SystemPart)
      if (wasTouched || !given.every((part, offset) => at >= 0 && edited[at + offset] === part)) return undefined
      return [...listTexts(edited.slice(0, at)), ...actual, ...listTexts(edited.slice(at + given.length))]
    },
  }
}

export function listTexts(parts: SystemPart[]): string[] {
  return parts.map((part) => part.text).filter(Boolean)
}

export function toParts(texts: string[]): SystemPart[] {
  return texts.map((text) => ({ type: "text", text }))
}
