// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: The host applies the user's config after all plugins, which undoes a plugin's change to a value that the user
// has set. On OpenCode 1.x the `config` hook has the last word: plugins add to the user's prompts and resolve secrets so.
// To see it without OCP: set an agent's `system` in `agent.transform`, and its `prompt` in the config. The config wins.

import type { Editable, Registration } from "../../../opencode2/context.ts"
import { swallow } from "../../../report/trace.ts"
import type { AdapterContext } from "../context.ts"

/** Registers an edit behind the host's own. That has its place only when every plugin is set up. */
export async function transformLast<Editor>(
  adapter: AdapterContext,
  what: string,
  domain: Editable<Editor> & { transformDirectly?: Editable<Editor>["transform"] },
  edit: (editor: Editor) => void,
): Promise<void> {
  let latest: Promise<Registration | undefined> = Promise.resolve(undefined)
  let isPrompted = false

  function guardedEdit(editor: Editor): void {
    try {
      if (!adapter.signal.aborted) edit(editor)
    } catch (error) {
      adapter.fault(what, error)
    }
  }

  function moveToEnd(): Promise<unknown> {
    latest = latest
      .then(async (earlier) => {
        const registration = await (domain.transformDirectly ?? domain.transform)(guardedEdit)
        await earlier?.dispose()
        return registration
      })
      .catch(swallow(`applying a ${what} after the user's config`))
    return latest
  }

  adapter.listen("plugin.updated", moveToEnd)
  // The first prompt may overtake that event.
  await adapter.context.session.hook("prompt", async () => {
    if (!isPrompted) void moveToEnd()
    isPrompted = true
    await latest
  })
  adapter.onClose(async () => (await latest)?.dispose())
}
