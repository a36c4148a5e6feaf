// Host: MiMo Code 0.1.15 (quirk `losesFirstSessionCreated`)
// Behaviour: The `session.created` of a process's first session is sent before plugins listen. Plugins set a session up
// on that event, and count on it in the session's first message.
// To see it without OCP: log the types that the `event` hook gets during `mimo run`. None is `session.created`.

import type { Event, Session } from "@opencode-ai/sdk/v2"
import { Recent } from "../../../../util/recent.ts"
import { newId } from "../../context.ts"

/** Sees to it that one listener gets one `session.created` for each new session. */
export class SessionAnnouncer {
  readonly #started = Date.now()
  readonly known = new Recent<string, true>(10_000)

  /** The events to send in place of this one. */
  complete(event: Event): Event[] {
    if (event.type === "session.updated") return [...this.announce(event.properties.info), event]
    return event.type !== "session.created" || this.#isFirstSight(event.properties.info) ? [event] : []
  }

  /** The `session.created` that was lost for this session, if it was. */
  announce(info: Session): Event[] {
    const isLost = this.#isFirstSight(info) && info.time?.created >= this.#started
    return isLost ? [{ id: newId("evt"), type: "session.created", properties: { sessionID: info.id, info } }] : []
  }

  #isFirstSight({ id }: Session): boolean {
    if (this.known.has(id)) return false
    this.known.set(id, true)
    return true
  }
}
