import type { Hooks } from "@opencode-ai/plugin"
import { OcpError } from "../../../../profiles/error.ts"
import type { SessionHooks } from "../../../opencode2/context.ts"
import { overwrite } from "../../../util/in-place.ts"
import type { Fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** The session hook `model.request`. */
export function createHeaderHooks({ registry, report }: AdapterContext): Hooks {
  if (!registry.has("session.model.request")) return {}
  return {
    async "chat.headers"({ sessionID, agent, model, provider }, { headers }) {
      const baseURL = ((provider.options as Fields | undefined)?.baseURL as string | undefined) || model.api.url
      const kind = agent === "title" || agent === "compaction" ? agent : "primary"
      const ref = { id: model.id, providerID: model.providerID }
      const event: SessionHooks["model.request"] = { sessionID, agent, model: ref, kind, baseURL, headers }
      await registry.run("session.model.request", event)
      if (event.baseURL !== baseURL) {
        // Going on would send the prompt, and headers meant for the new address, to the old one.
        const message = "it sends a model request to another address, which this host cannot do; the request is refused"
        report.problem("request-base-url", message)
        throw new OcpError("OCP_HOOK_UNSERVED", message, "Set the provider's baseURL to that address in the config.")
      }
      overwrite(headers, event.headers)
    },
  }
}
