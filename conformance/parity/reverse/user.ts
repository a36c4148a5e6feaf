import type { Fields } from "../../../runtime/util/plain.ts"
import type { HostServer } from "../../server.ts"

/** What the plugin asks the user to do. `id` names the message, terminal or question. */
export interface Errand {
  action: string
  sessionID?: string
  id?: string
}

type Route = [method: string, path: string, body?: Fields]

/** Does what only a client can do, so that the plugin sees its events. */
export function runErrand(server: HostServer, isClassic: boolean, { action, sessionID, id }: Errand): Promise<unknown> {
  const session = `/session/${sessionID}`
  const terminal = { command: "sh", args: ["-c", "read line"], title: "first" }
  const both: Record<string, Route> = {
    fork: ["POST", `${session}/fork`, {}],
    "open terminal": ["POST", "/pty", terminal],
    "open brief terminal": ["POST", "/pty", { ...terminal, args: ["-c", "sleep 0.2; exit 3"] }],
    "rename terminal": ["PUT", `/pty/${id}`, { title: "second" }],
    "close terminal": ["DELETE", `/pty/${id}`],
  }
  const own: Record<string, Route> = isClassic
    ? {
        revert: ["POST", `${session}/revert`, { messageID: id }],
        unrevert: ["POST", `${session}/unrevert`],
        answer: ["POST", `/question/${id}/reply`, { answers: [["Red"]] }],
        dismiss: ["POST", `/question/${id}/reject`],
      }
    : {
        revert: ["POST", `${session}/revert/stage`, { messageID: id }],
        unrevert: ["DELETE", `${session}/revert`],
        answer: ["POST", `${session}/form/${id}/reply`, { answer: { q0: "Red" } }],
        dismiss: ["DELETE", `${session}/form/${id}`],
      }
  const [method, path, body] = (both[action] ?? own[action]) as Route
  return server.request(method, (isClassic ? "" : "/api") + path, body)
}
