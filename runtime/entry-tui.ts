import { randomUUID } from "node:crypto"
import type { RpcDefinition } from "./v2/context.ts"
import { NOTICES, type TakeRequest, type Toast } from "./v2/notice-channel.ts"

type Place = { directory: string }

interface TuiContext {
  location?: Place
  ui: { toast: { show(toast: Toast): void } }
  client: {
    rpc(definition: RpcDefinition): {
      take(request: TakeRequest, options: { location?: Place }): Promise<Toast[]>
      events: { on(name: string, listener: (event: { location?: Place }) => unknown): () => void }
    }
  }
}

/** OCP's half in the TUI of OpenCode 2.x. It shows the toasts of classic plugins, and OCP's own warnings. */
export default {
  id: "ocp",
  setup(context: TuiContext): () => void {
    const reader = randomUUID()
    const notices = context.client.rpc(NOTICES)
    async function show(): Promise<void> {
      // The call fails while no plugin of this project has had anything to say.
      const toasts = await notices.take({ reader }, { location: context.location }).catch(() => [])
      for (const toast of toasts) context.ui.toast.show(toast)
    }
    void show()
    return notices.events.on("waiting", ({ location }) => {
      if (!context.location || location?.directory === context.location.directory) void show()
    })
  },
}
