import { randomUUID } from "node:crypto"
import { setTimeout as delay } from "node:timers/promises"
import type { Context } from "@opencode/plugin/tui/context"
import pLimit from "p-limit"
import { ACTIONS, type TuiAction } from "../opencode2/action-channel.ts"
import { NOTICES, OWN_TITLE, type Toast } from "../opencode2/notice-channel.ts"
import { swallow } from "../report/trace.ts"

const WARNING_TIME = 4_000
const TOAST_TIME = 1_000
/** The TUI carries a command out over several turns of its loop. */
const SETTLE_TIME = 50
/** How long a page that has just been opened may take to have its prompt box. */
const PAGE_TIME = 5_000

/** The part of an OpenTUI element that is used here. */
interface Element {
  traits?: { role?: string }
  getChildren(): Element[]
  insertText(text: string): void
  gotoBufferEnd(): void
}

/** OCP's plugin for the TUI of OpenCode 2.x. It shows OCP's warnings, and does what classic plugins ask of a TUI. */
export default {
  id: "ocp",
  setup(context: Context): () => void {
    const reader = randomUUID()
    const cleanups = [showNotices(context, reader), performActions(context, reader)]
    return () => {
      for (const cleanup of cleanups) cleanup()
    }
  },
}

function showNotices(context: Context, reader: string): () => void {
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
}

function performActions(context: Context, reader: string): () => void {
  const actions = context.client.rpc(ACTIONS)
  const inTurn = pLimit(1)
  let usedAt = Date.now()
  const noteUse = (): void => {
    usedAt = Date.now()
  }

  async function performAll(taken: TuiAction[]): Promise<void> {
    for (const action of taken) {
      await perform(context, action)
      await delay(SETTLE_TIME, undefined, { ref: false })
    }
  }

  // The keymap keeps a key that it has handled from later listeners.
  context.renderer.keyInput.prependListener("keypress", noteUse)
  const unsubscribe = actions.events.on("waiting", ({ location }) => {
    const here = context.location ?? context.data.location.default()
    if (location?.directory !== here.directory) return
    actions
      .take({ reader, usedAt }, { location: here })
      .then((taken) => inTurn(performAll, taken as TuiAction[]))
      .catch(swallow("acting for a plugin"))
  })
  return () => {
    unsubscribe()
    context.renderer.keyInput.off("keypress", noteUse)
  }
}

async function perform({ keymap, ui, renderer }: Context, action: TuiAction): Promise<void> {
  if ("sessionID" in action) return ui.router.navigate({ type: "session", sessionID: action.sessionID })
  // The plugin API has no prompt box, but the renderer has, even while a dialog holds the focus.
  let box = findPromptBox(renderer.root)
  const deadline = Date.now() + PAGE_TIME
  while (!box && ("append" in action || action.command.startsWith("prompt.")) && Date.now() < deadline) {
    await delay(SETTLE_TIME, undefined, { ref: false })
    box = findPromptBox(renderer.root)
  }
  if ("command" in action) return keymap.dispatch(action.command)
  box?.insertText(action.append)
  box?.gotoBufferEnd()
}

function findPromptBox(element: Element): Element | undefined {
  return element.traits?.role === "prompt" ? element : element.getChildren().map(findPromptBox).find(Boolean)
}
