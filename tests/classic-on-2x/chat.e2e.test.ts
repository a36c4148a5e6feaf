import path from "node:path"
import { expect, test } from "vitest"
import { until } from "../support/sandbox.ts"
import { hostWith, seen } from "./support.ts"

const command = {
  ship: { template: "Ship $ARGUMENTS" },
  audit: { template: "Audit it", subtask: true },
  handled: { template: "NEVER-SENT" },
}

/** Calls the running service as one of its clients. */
function connect({ box, folders }) {
  const { url, password } = JSON.parse(box.read(path.join(folders.state, "service.json")))
  const headers = { authorization: `Basic ${btoa(`opencode:${password}`)}`, "content-type": "application/json" }
  return async (route, body = {}, method = "POST") => {
    const response = await box.network.fetch(`${url}/api/${route}`, { method, headers, body: JSON.stringify(body) })
    const text = await response.text()
    expect(response.ok, text).toBe(true)
    return text ? JSON.parse(text).data : undefined
  }
}

test("under the service, the chat hooks hold for commands, texts and compactions, each in its own terminal", async () => {
  const { box, host } = await hostWith(["chat"], { service: true, config: { command } })
  const { provider } = box.model.config()
  provider.mock.models.m.modalities = { input: ["text", "image"], output: ["text"] }
  host.configure({ provider })
  const events = (type, sessionID) =>
    seen(box, "event").filter((event) => event.type === type && event.properties.sessionID === sessionID)
  const sent = (words) => box.model.requests.filter(({ body }) => JSON.stringify(body).includes(words))

  const first = await host.run("write", { script: ["A DRAFT"], env: { TMUX_PANE: "%1" } })
  const second = await host.run("hi", { env: { TMUX_PANE: "%2" } })

  expect(first.stdout).toContain("A FINAL")
  expect(seen(box, "pane")).toMatchObject([
    { now: "%1", inChild: "%1" },
    { now: "%2", inChild: "%2", startedIn: "%1" },
  ])
  const [{ sessionID: one }, { sessionID: two }] = seen(box, "pane")
  await until(() => events("session.idle", two).length)
  expect([...events("session.idle", one), ...events("session.idle", two)]).toMatchObject([
    { pane: "%1" },
    { pane: "%2" },
  ])
  expect(first.stderr).not.toContain("TMUX_PANE")
  expect(second.stderr).toContain("it read TMUX_PANE as it started")
  expect(events("permission.replied", two)).toEqual([])

  const call = connect(host)
  async function act(sessionID, route, body) {
    const turns = events("session.idle", sessionID).length
    await call(`session/${sessionID}/${route}`, body)
    await until(() => events("session.idle", sessionID).length > turns)
  }

  await call(`session/${one}/command`, { name: "handled", text: "" })
  await act(one, "command", { name: "ship", text: "now" })
  expect(sent("Ship now CHECKLIST").at(-1).text).toContain("A FINAL")
  expect(sent("NEVER-SENT")).toEqual([])
  expect(seen(box, "pane").at(-1).now).toBe("%1")
  await until(() => events("command.executed", one).length)
  expect(events("command.executed", one)).toMatchObject([{ properties: { name: "ship", arguments: "now" } }])

  await act(two, "command", { name: "audit", text: "" })
  expect(seen(box, "command").at(-1)).toMatchObject({
    sessionID: two,
    parts: [{ type: "subtask", prompt: "Audit it" }],
  })
  expect(sent("Audit it THOROUGHLY")).not.toEqual([])
  expect(seen(box, "pane").at(-1).now).toBe("%2")

  box.model.override = ({ body }) => (JSON.stringify(body.messages.at(-1)).includes("haiku") ? "A HAIKU" : undefined)
  box.model.script("too much", [{ status: 400, message: "This model's maximum context length is 10 tokens" }])
  await act(one, "prompt", { text: "too much" })
  expect(seen(box, "autocontinue")).toEqual([{ overflow: true }])
  expect([sent("A HAIKU"), sent("You MUST summarize"), events("session.error", one)]).toEqual([[], [], []])
  const summaries = events("message.updated", one).filter(({ properties }) => properties.info.summary === true)
  expect(summaries.at(-1).properties.info).toMatchObject({ agent: "compaction", finish: "stop", tokens: { total: 12 } })
  box.model.script("too much", [])
  await act(one, "prompt", { text: "go on" })
  expect(sent("A HAIKU")).toHaveLength(1)

  box.write({ "notes.txt": "a line\n" })
  const { id: three } = await call("session", { location: { directory: box.project } })
  await call(`session/${three}/environment`, { variables: { PATH: box.env.PATH } }, "PUT")
  await act(three, "prompt", { text: "look", files: [{ uri: `file://${box.path("notes.txt")}` }] })
  expect(seen(box, "pane").at(-1)).toMatchObject({ now: "none", inChild: "" })
  const [offered] = seen(box, "offered")
  expect(offered.map(({ type }) => type)).toEqual(["text", "text", "text", "text", "file"])
  expect(seen(box, "history")[0]).toEqual(offered)
  expect(sent("data:image/gif;base64,R0lGOD")).toHaveLength(1)
  const stored = events("message.part.updated", three).map(({ properties }) => properties.part)
  expect(stored.slice(0, 5).map(({ id }) => id)).toEqual(offered.map(({ id }) => id))
})
