// Host: Kilo 7.7.2 to 7.7.9 (quirk `storesProgressAsText`)
// Behaviour: While a snapshot is taken, a spinner is stored as a text part of the model's answer, and then removed.
// Plugins take it for the answer's first text.
// To see it without OCP: log `message.part.updated` in a git repository. A text says "Initializing snapshot".

import type { Event } from "@opencode-ai/sdk/v2"
import { fields } from "../../../../util/plain.ts"
import { Recent } from "../../../../util/recent.ts"

function isProgress(part: unknown): boolean {
  return fields(fields(part).metadata)["kilocode.lifecycle"] === "transient"
}

/** A filter for one listener's events. */
export function createProgressFilter(): (event: Event) => boolean {
  const hidden = new Recent<string, true>(256)
  return ({ type, properties }) => {
    if (type === "message.part.removed") return !hidden.has(properties.partID)
    if (type !== "message.part.updated" || !isProgress(properties.part)) return true
    hidden.set(properties.part.id, true)
    return false
  }
}
