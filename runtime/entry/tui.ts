import { randomUUID } from "node:crypto"
import { setTimeout as delay } from "node:timers/promises"
import type { Context } from "@opencode/plugin/tui/context"
import pLimit from "p-limit"
import { NOTICES, OWN_TITLE, type Toast } from "../opencode2/notice-channel.ts"
import { swallow } from "../report/trace.ts"

const WARNING_TIME = 4_000
const TOAST_TIME = 1_000

/** OCP's plugin for the TUI of OpenCode 2.x. It shows the toasts of classic plugins, and OCP's own warnings. */
export default {
  id: "ocp",
  setup(context: Context): () => void {
    const reader = randomUUID()
    const notices = context.client.rpc(NOTICES)
    const inTurn = pLimit(1)

    /** A toast replaces the one before it, so each of those that have waited is given a moment of its own. */
    async function showWaiting(): Promise<void> {
      const toasts = (await notices.take({ reader }, { location: context.location })) as Toast[]
      for (const [index, toast] of toasts.entries()) {
        context.ui.toast.show(toast)
        const moment = toast.title === OWN_TITLE ? WARNING_TIME : index < toasts.length - 1 ? TOAST_TIME : 0
        await delay(Math.min(moment, toast.duration ?? moment), undefined, { ref: false })
      }
    }

    function show(): void {
      // Both calls fail while no plugin of this project has had anything to say.
      // The plugins' side asks whether a TUI is there, and that answer must not wait for its turn.
      void notices.take({ reader, none: true }, { location: context.location }).catch(swallow("answering the plugins"))
      void inTurn(showWaiting).catch(swallow("showing toasts"))
    }

    show()
    return notices.events.on("waiting", ({ location }) => {
      if (!context.location || location?.directory === context.location.directory) show()
    })
  },
}
