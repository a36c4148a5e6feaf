import type { Hooks } from "@opencode-ai/plugin"
import type { Part } from "@opencode-ai/sdk"
import { isTyped, toV2Prompt } from "../../../convert/prompts.ts"
import type { Prompt } from "../../../opencode2/context.ts"
import type { Prompts } from "../client/prompts.ts"
import type { AdapterContext } from "../context.ts"

/** The session hook `prompt`, and the switch of agent or model that it or a command asked for. */
export function createPromptHooks({ registry, report }: AdapterContext, prompts: Prompts): Hooks {
  if (!registry.has("session.prompt") && !registry.has("command")) return {}

  function write(parts: Part[], before: Prompt, after: Prompt): void {
    const kept = new Set(after.files?.map((file) => file.uri))
    const known = new Set(before.files?.map((file) => file.uri))
    const first = parts.find(isTyped)
    const dropped = new Set<Part>(after.text === before.text ? [] : parts.filter(isTyped).slice(1))
    for (const [index, part] of parts.entries()) {
      if (part.type !== "file" || kept.has(part.url)) continue
      dropped.add(part)
      // The host has already put the file's text in the synthetic parts before it.
      for (let at = index - 1; isSynthetic(parts[at]); at--) dropped.add(parts[at] as Part)
    }
    const { id, sessionID, messageID } = parts.at(-1) as Part
    parts.splice(0, parts.length, ...parts.filter((part) => !dropped.has(part)))
    if (first && after.text !== before.text) first.text = after.text
    else if (!first && after.text) parts.push({ id: `${id}0`, sessionID, messageID, type: "text", text: after.text })
    if (after.files?.some((file) => !known.has(file.uri)) || after.skills?.length) {
      report.problem("prompt-attaches", "it attaches a file or a skill to a prompt, which this host has already read")
    }
  }

  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      if (registry.has("session.prompt") && !parts.every(isSynthetic)) {
        const before = toV2Prompt(parts)
        const event = { sessionID, messageID: message.id, prompt: toV2Prompt(parts), delivery: "steer" as const }
        await registry.run("session.prompt", event)
        write(parts, before, event.prompt)
      }
      const { agent, model } = prompts.takeSelection(sessionID)
      if (agent) message.agent = agent
      if (model)
        Object.assign(message, { model: { providerID: model.providerID, modelID: model.id, variant: model.variant } })
    },
  }
}

function isSynthetic(part: Part | undefined): boolean {
  return part?.type === "text" && part.synthetic === true
}
