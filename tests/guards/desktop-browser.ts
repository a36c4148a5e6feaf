import { createInterface } from "node:readline"
import { Readable } from "node:stream"
import { until } from "../support/sandbox.ts"

export const TAB = {
  id: "tab_00000000-0000-0000-0000-000000000000",
  url: "about:blank",
  title: "hunter2",
  loading: false,
  canGoBack: false,
  canGoForward: false,
  generation: 0,
}

/**
 * Plays the desktop app for one session of OpenCode 2.x, which offers its browser tools only while one is attached. It
 * has one tab and says that every command worked. Returns the list of the commands that it gets.
 */
export async function attachBrowser(box, server, sessionID) {
  const call = (method, input) =>
    server.request("POST", `/api/rpc/experimental.browser/${method}`, {
      input: { sessionID, connectionID: "c", ...input },
    })
  const commands = []
  let isAttached = false

  async function answer({ type, requestID }) {
    if (type === "attached") {
      await call("state", { state: { tabs: [TAB], focusedTabID: TAB.id } })
      isAttached = true
    }
    if (type !== "command") return
    const { output: command } = await call("command", { requestID })
    commands.push(command)
    const value = command.action.type === "preview" ? { path: command.action.path } : TAB
    await call("result", { requestID, outcome: { type: "success", result: { value, files: [] } } })
  }

  const { body } = await box.network.fetch(`${server.url}/api/event`, { headers: server.headers })
  // The stream and the call to `attach` both break off when the host ends.
  createInterface({ input: Readable.fromWeb(body) })
    .on("error", () => {})
    .on("line", (line) => {
      const event = line.startsWith("data:") && JSON.parse(line.slice("data:".length))
      if (event.type === "server.connected") call("attach", { version: 4 }).catch(() => {})
      if (event.data?.connectionID) answer(event.data)
    })
  await until(() => isAttached)
  return commands
}
