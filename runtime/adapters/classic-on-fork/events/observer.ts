import type { Event } from "@opencode-ai/sdk/v2"
import { fields } from "../../../util/plain.ts"
import type { AdapterContext, HookTable } from "../context.ts"
import { runHooks } from "../subagents/hooks.ts"
import { RETRY_EVENT } from "../workarounds/events/retries.ts"
import { promptSystemHooks } from "../workarounds/fixed-system.ts"
import { EventTranslator } from "./index.ts"

const STATUS_EVENTS = ["session.status", "actor.status", RETRY_EVENT]

/** Follows what a client call needs and the host cannot be asked for. The project's first plugin does it for all. */
export function observerHooks(adapter: AdapterContext): HookTable {
  if (adapter.common("classic.observer.1", () => adapter) !== adapter) return {}
  const { services, statuses } = adapter
  const events = new EventTranslator(adapter)
  return {
    ...runHooks(adapter),
    ...(adapter.plugin.host.quirks.fixesSystemAtFirstPrompt && promptSystemHooks(adapter)),
    config: async () => services.find(),
    async event(input) {
      services.find()
      const event = input.event as Event
      if (!STATUS_EVENTS.includes(event.type) && fields(fields(event.properties).part).type !== "step-start") return
      for (const { type, properties } of events.translate(event)) {
        if (type !== "session.status") continue
        if (properties.status.type === "idle") statuses.delete(properties.sessionID)
        else statuses.set(properties.sessionID, properties.status)
      }
    },
  }
}
