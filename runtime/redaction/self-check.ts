import type { Hooks } from "@opencode-ai/plugin"
import type { PluginContext } from "../plugin/context.ts"
import { reportPatch } from "../process/self-check.ts"
import { Recent } from "../util/recent.ts"
import { EDITORS, editRequest } from "./model-requests.ts"

/** The hook that a host calls when a model has finished a text. */
export const ANSWERED = "experimental.text.complete"

/** Returns hooks to put in place of these, which report a request that was answered although its editors never ran. */
export function requestCheckHooks(hooks: Hooks, { host, report }: PluginContext): Hooks {
  const { "chat.headers": setHeaders, [ANSWERED]: onAnswer } = hooks
  if (!setHeaders) return {}
  // Subagents may share a session and overlap, so one edited request clears it for good.
  const sessions = new Recent<string, "waiting" | "edited" | undefined>(256)
  return {
    async "chat.headers"(input, output) {
      await setHeaders(input, output)
      const { sessionID, agent } = input
      // A title is asked for beside a step, and its answer passes no hook.
      if (agent === "title" || sessions.get(sessionID) === "edited") return
      const hasEditors = EDITORS in output.headers
      sessions.set(sessionID, hasEditors ? "waiting" : undefined)
      if (hasEditors) editRequest(output, async () => void sessions.set(sessionID, "edited"))
    },
    async [ANSWERED](input, output) {
      if (sessions.get(input.sessionID) === "waiting") {
        const isNative = /^(1|true)$/i.test(process.env[`${host.envPrefix}_EXPERIMENTAL_NATIVE_LLM`] ?? "")
        reportPatch(report, isNative ? "native-client" : "ai-sdk", "text that it removes may reach a model")
      }
      await onAnswer?.(input, output)
    },
  }
}
