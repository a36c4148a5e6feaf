import { createOpencodeClient } from "@opencode-ai/sdk/client"
import { expect, onTestFinished, test, vi } from "vitest"
import { kilo, mimo } from "../../profiles/index.ts"
import { routeClientConfig } from "../../runtime/plugin/in-process-server.ts"
import { message, project, toolPart } from "./stand-in.ts"

const path = { id: "s" }
const read = () => [message("m", [toolPart("p", "read", { file_path: "a" })])]

test("a prompt's tools and agent, and a session's rules, are sent in the host's names", async () => {
  const onMimo = project(mimo, () => ({}))
  const client = await onMimo.connect()
  await client.session.prompt({ path, body: { tools: { task: false, todowrite: false }, parts: [] } })
  await client.session.create({ body: { permission: [{ permission: "task", action: "deny" }] } })
  expect(onMimo.requests.map(({ body }) => body)).toEqual([
    { tools: { actor: false, task: false }, parts: [] },
    { permission: [{ permission: "actor", action: "deny" }] },
  ])

  const onKilo = project(kilo, () => new Response(null, { status: 204 }))
  await (await onKilo.connect()).session.promptAsync({ path, body: { agent: "build", parts: [] } })
  expect(onKilo.requests.at(-1).body.agent).toBe("code")
})

test("a part that a plugin writes back is stored in the host's keys", async () => {
  const { connect, requests } = project(mimo)
  const body = toolPart("p", "read", { filePath: "a" })
  await (await connect())._client.patch({ url: "/session/s/message/m/part/p", body })
  expect(requests[0].body).toEqual(read()[0].parts[0])
})

test("the tool catalog has OpenCode's names and keys", async () => {
  const parameters = { properties: { file_path: {} }, required: ["file_path"] }
  const client = await project(mimo, () => [{ id: "read", parameters }, { id: "actor" }]).connect()
  expect((await client.tool.list({ query: {} })).data).toEqual([
    { id: "read", parameters: { properties: { filePath: {} }, required: ["filePath"] } },
    { id: "task" },
  ])
})

test("an error passes as the host gave it", async () => {
  const client = await project(mimo, () => Response.json({ name: "NotFound" }, { status: 404 })).connect()
  expect(await client.session.messages({ path })).toMatchObject({ error: { name: "NotFound" } })
})

test("a fetch that one plugin wraps is not shared with the next", async () => {
  const { connect } = project(mimo, () => ["actor"])
  const [first, second] = [await connect(), await connect()]
  const { fetch } = first._client.getConfig()
  let calls = 0
  first._client.setConfig({ fetch: (request) => ++calls && fetch(request) })
  expect([(await first.tool.ids()).data, (await second.tool.ids()).data, calls]).toEqual([["task"], ["task"], 1])
})

test("a client built from serverUrl reaches the host, and any other is left alone", async () => {
  const { connect, requests } = project(mimo, read)
  await connect()
  const own = createOpencodeClient(routeClientConfig({ baseUrl: "http://localhost:4096/", directory: "/project" }))
  expect((await own.session.messages({ path })).data[0].parts[0].state.input).toEqual({ filePath: "a" })
  await own.session.create()
  expect(Object.fromEntries(requests[1].headers)).toMatchObject({
    authorization: "Basic x",
    "x-mimocode-directory": "%2Fproject",
  })
  const other = { baseUrl: "http://localhost:5000" }
  expect(routeClientConfig(other)).toBe(other)
})

test("a call that such a client makes to another address does not get the host's password", async () => {
  const { connect, requests } = project(mimo)
  await connect()
  const elsewhere = vi.spyOn(globalThis, "fetch").mockResolvedValue(Response.json([]))
  onTestFinished(() => elsewhere.mockRestore())
  const own = createOpencodeClient(routeClientConfig({ baseUrl: "http://localhost:4096/" }))
  await own.session.list({ baseUrl: "http://localhost:5000" })
  expect([requests, elsewhere.mock.calls[0][0].headers.get("authorization")]).toEqual([[], null])
})

test("a subscription reads events that are split across chunks, and ends when it is aborted", async () => {
  const text = `data: ${JSON.stringify({ type: "message.updated", properties: { info: { agent: "code" } } })}\r\n\r\n`
  const body = new ReadableStream({
    start: (stream) => [...text].map((letter) => stream.enqueue(Buffer.from(letter))),
  })
  const abort = new AbortController()
  const client = await project(kilo, () => new Response(body)).connect()
  const agents = []
  for await (const event of (await client.event.subscribe({ signal: abort.signal })).stream) {
    agents.push(event.properties.info.agent)
    abort.abort()
  }
  expect(agents).toEqual(["build"])
})

test("Kilo's held prompt is shown in its place until a later turn shows it", async () => {
  const user = (id) => message(id, [], { role: "user" })
  const { start, connect } = project(kilo, () => user("m3"))
  const hooks = await start({})
  await (await connect()).session.promptAsync({ path, body: { noReply: true, parts: [] } })
  const shown = async (...messages) => {
    await hooks["experimental.chat.messages.transform"]({}, { messages })
    return messages.map(({ info }) => info.id).join()
  }
  expect(await shown(user("m1"), message("m2", []), message("m4", []))).toBe("m1,m2,m3,m4")
  expect(await shown(user("m1"), user("m3"), user("m5"))).toBe("m1,m3,m5")
  expect(await shown(user("m1"))).toBe("m1")
})

test("a prompt that a busy MiMo takes on no route is reported", async () => {
  const { connect, problems } = project(mimo, ({ method }) =>
    method === "GET" ? [] : new Response("", { status: 409 }),
  )
  const { response } = await (await connect()).session.prompt({ path, body: { noReply: true, parts: [] } })
  expect([response.status, problems]).toEqual([409, ["prompt-refused"]])
})
