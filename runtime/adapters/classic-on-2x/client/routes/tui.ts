import type { TuiAction } from "../../../../opencode2/action-channel.ts"
import { openTuiActions } from "../../../../opencode2/workarounds/tui-actions.ts"
import { createBadRequest, readBody } from "../../../../plugin/routes/checks.ts"
import { count, type Fields, fields } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { announce } from "../../events/announce.ts"
import { createRefusal, type Routes } from "../routes.ts"
import { reportAbsent } from "./host.ts"

const VARIANTS = ["info", "success", "warning", "error"] as const

/** `executeCommand` takes only these old names of keybinds. OpenCode 1.x does nothing for any other. */
const OLD_NAMES = new Map([
  ...["session.new", "session.share", "session.interrupt", "session.compact", "agent.cycle"].map(
    (command) => [command.replace(".", "_"), command] as const,
  ),
  ...["page_up", "page_down", "line_up", "line_down", "half_page_up", "half_page_down", "first", "last"].map(
    (move) => [`messages_${move}`, `session.${move.replaceAll("_", ".")}`] as const,
  ),
])

/** What each event of `tui.publish` does. Every other route stands for one of them. */
const EVENTS = {
  "tui.prompt.append": appendPrompt,
  "tui.command.execute": (adapter: AdapterContext, body: Fields) =>
    execute(adapter, readBody({ body }, { command: "string" }).command),
  "tui.toast.show": showToast,
  "tui.session.select": selectSession,
}

export const TUI: Routes = {
  "POST /tui/append-prompt": (adapter, { body }) => appendPrompt(adapter, body),
  "POST /tui/show-toast": (adapter, { body }) => showToast(adapter, body),
  "POST /tui/submit-prompt": (adapter) => execute(adapter, "prompt.submit"),
  "POST /tui/clear-prompt": (adapter) => execute(adapter, "prompt.clear"),
  "POST /tui/open-help": (adapter) => execute(adapter, "help.show"),
  "POST /tui/open-models": (adapter) => execute(adapter, "model.list"),
  "POST /tui/open-sessions": (adapter) => execute(adapter, "session.list"),
  // OpenCode 1.x publishes the wrong command here. Plugins hear the same, but the user gets the themes.
  "POST /tui/open-themes": (adapter) =>
    act(adapter, { command: "theme.switch" }, "tui.command.execute", { command: "session.list" }),

  "POST /tui/execute-command": (adapter, input) =>
    execute(adapter, OLD_NAMES.get(readBody(input, { command: "string" }).command)),

  async "POST /tui/select-session"(adapter, { body }) {
    const sessionID = readSessionID(body)
    await adapter.context.session.get({ sessionID }).catch(() => {
      throw createRefusal(404, `Session not found: ${sessionID}`)
    })
    return selectSession(adapter, body)
  },

  "POST /tui/publish"(adapter, { body }) {
    const [, publish] = Object.entries(EVENTS).find(([type]) => type === body.type) ?? []
    if (publish) return publish(adapter, fields(body.properties))
    const expected = Object.keys(EVENTS).map((type) => `{ readonly "type": "${type}", ... }`)
    throw createBadRequest(`Expected ${expected.join(" | ")}, got ${JSON.stringify(body)}`)
  },

  // Nothing feeds or reads these two queues on OpenCode 1.x.
  "GET /tui/control/next": (_adapter, { signal }) =>
    new Promise((_resolve, reject) => signal.addEventListener("abort", () => reject(signal.reason))),
  "POST /tui/control/response": () => true,
}

function appendPrompt(adapter: AdapterContext, body: Fields): Promise<true> {
  const { text } = readBody({ body }, { text: "string" })
  return act(adapter, { append: text }, "tui.prompt.append", { text })
}

function execute(adapter: AdapterContext, command: string | undefined): Promise<true> {
  if (command === "session.share") reportAbsent(adapter, "POST /tui/execute-command", "share a session")
  return act(adapter, command ? { command } : undefined, "tui.command.execute", { command })
}

function selectSession(adapter: AdapterContext, body: Fields): Promise<true> {
  const sessionID = readSessionID(body)
  return act(adapter, { sessionID }, "tui.session.select", { sessionID })
}

async function showToast(adapter: AdapterContext, body: Fields): Promise<true> {
  const toast = readBody({ body }, { title: "string?", message: "string", variant: VARIANTS, duration: "number?" })
  const timed = { ...toast, duration: count(toast.duration) ?? 5_000 }
  await adapter.toast(timed)
  return act(adapter, undefined, "tui.toast.show", timed)
}

/** As on OpenCode 1.x, plugins hear the event, and the answer is `true` whether or not a TUI is open. */
async function act(
  adapter: AdapterContext,
  action: TuiAction | undefined,
  type: keyof typeof EVENTS,
  properties: Fields,
): Promise<true> {
  if (action) await (await adapter.once(openActions))(action)
  announce(adapter, { type, properties } as never)
  return true
}

const openActions = ({ context }: AdapterContext): ReturnType<typeof openTuiActions> => openTuiActions(context)

function readSessionID(body: Fields): string {
  const { sessionID } = readBody({ body }, { sessionID: "string" })
  if (sessionID.startsWith("ses")) return sessionID
  throw createBadRequest(`Expected a string starting with "ses", got ${JSON.stringify(sessionID)}\n  at ["sessionID"]`)
}
