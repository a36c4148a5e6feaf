import type { Visitor } from "./visitor.ts"

type Calls = Record<string, (visitor: Visitor) => Promise<unknown>>

/** What a plugin asks about its project, and does to it. */
export const PROJECT_CALLS: Calls = {
  async files({ visit }) {
    await visit("GET /find", { query: { pattern: "Knead" } })
    await visit("GET /find/file", { query: { query: "notes.txt", limit: 1 } })
    await visit("GET /find/symbol", { query: { query: "none" } })
    await visit("GET /file", { query: { path: "docs" } })
    await visit("GET /file/content", { query: { path: "skills/bake/SKILL.md" } })
    await visit("GET /file/content", { query: { path: "pixel.png" }, occasion: "image" })
    await visit("GET /api/fs/find", { query: { query: "notes.txt", limit: "1" } })
    await visit("GET /api/fs/read/*", { url: "/api/fs/read/skills/bake/SKILL.md" })
    await visit("GET /api/fs/list", { query: { path: "docs" } })
    await visit("GET /vcs/diff", { query: { mode: "git" } })
    await visit("POST /vcs/apply", { body: { patch: "--- /dev/null\n+++ b/.applied\n@@ -0,0 +1 @@\n+applied\n" } })
  },
  async project(visitor) {
    const { visit, known } = visitor
    known.projectID = (await visit("GET /project/current")).id
    await visitor.visitAll("GET /project", "GET /project/{projectID}/directories", "POST /project/git/init")
    await visit("PATCH /project/{projectID}", { body: { name: "Toured" } })
    await visit("GET /experimental/tool", { query: { provider: "mock", model: "m" } })
    await visit("POST /log", { body: { service: "recorder", level: "info", message: "A line" } })
  },
  async terminals(visitor) {
    const { visit, guide } = visitor
    for (const root of ["/pty", "/api/pty"].filter((each) => visitor.has(`POST ${each}`))) {
      const made = await visit(`POST ${root}`, { body: { command: "cat", args: [], title: "Cat" } })
      visitor.keep("ptyID", made.data ?? made, root.replaceAll("/", ""))
      await visit(`PUT ${root}/{ptyID}`, { body: { title: "Renamed" } })
      await visitor.visitAll(`GET ${root}`, `GET ${root}/{ptyID}`, `POST ${root}/{ptyID}/connect-token`)
      await visit(`DELETE ${root}/{ptyID}`)
      await visit(`GET ${root}/{ptyID}/connect`)
    }
    const brief = await visit("POST /pty", {
      body: { command: "sleep", args: ["0.3"], title: "Brief" },
      occasion: "brief",
    })
    if (brief.id) await guide.waitForNote("pty.exited", visitor.keep("ptyID", brief, "brief"))
  },
  async mcp(visitor) {
    const { visit, known, guide, tag } = visitor
    known.name = tag
    const config = { type: "local", command: ["node", guide.host.box.path("~/mcp.mjs")] }
    await visit("POST /mcp", { body: { name: tag, config } })
    const actions = ["disconnect", "connect", "auth", "auth/authenticate"]
    await visitor.visitAll(...actions.map((action) => `POST /mcp/{name}/${action}`), "DELETE /mcp/{name}/auth")
    await visit("POST /mcp/{name}/auth/callback", { body: { code: "none" } })
  },
  async screen(visitor) {
    const { visit, guide } = visitor
    await visit("POST /tui/append-prompt", { body: { text: "Typed" } })
    await visit("POST /tui/execute-command", { body: { command: "agent_cycle" } })
    await visit("POST /tui/show-toast", { body: { title: "Tour", message: "A toast", variant: "info" } })
    await visit("POST /tui/publish", { body: { type: "tui.prompt.append", properties: { text: "Published" } } })
    const sessionID = [...guide.names].find(([, name]) => name === "greeting")?.[0]
    await visit("POST /tui/select-session", { body: { sessionID } })
    const actions = ["open-help", "open-sessions", "open-themes", "open-models", "submit-prompt", "clear-prompt"]
    await visitor.visitAll(...actions.map((action) => `POST /tui/${action}`))
    await visit("GET /tui/control/next", { patience: 1_000 })
    await visit("POST /tui/control/response", { body: {} })
  },
  /** The tour has no account, second machine or OAuth server, so most of these are compared by how they refuse. */
  async remote(visitor) {
    const { visit, known } = visitor
    Object.assign(known, { id: "wrk_absent", integrationID: "absent", attemptID: "absent", credentialID: "absent" })
    const sessionID = "ses_absent"
    const directory = visitor.guide.host.box.path("~/absent")
    const bodies = {
      "POST /experimental/console/switch": { accountID: "absent", orgID: "absent" },
      "POST /experimental/control-plane/move-session": { sessionID, destination: { directory } },
      "POST /experimental/workspace": { type: "absent", branch: null },
      "POST /experimental/workspace/sync-list": undefined,
      "POST /experimental/workspace/warp": { id: null, sessionID },
      "DELETE /experimental/workspace/{id}": undefined,
      "POST /experimental/project/{projectID}/copy": { strategy: "absent", directory },
      "DELETE /experimental/project/{projectID}/copy": { directory, force: false },
      "POST /experimental/project/{projectID}/copy/refresh": undefined,
      "POST /experimental/project/{projectID}/copy/generate-name": { context: "A tour" },
      "POST /sync/start": undefined,
      "POST /sync/replay": { directory, events: [] },
      "POST /sync/steal": { sessionID },
      "POST /global/upgrade": { target: false },
      "GET /api/integration/{integrationID}": undefined,
      "POST /api/integration/{integrationID}/connect/key": { key: "key" },
      "POST /api/integration/{integrationID}/connect/oauth": { methodID: "absent", inputs: {} },
      "GET /api/integration/attempt/{attemptID}": undefined,
      "POST /api/integration/attempt/{attemptID}/complete": {},
      "DELETE /api/integration/attempt/{attemptID}": undefined,
      "PATCH /api/credential/{credentialID}": { label: "Label" },
      "DELETE /api/credential/{credentialID}": undefined,
      "DELETE /api/permission/saved/{id}": undefined,
    }
    for (const [route, body] of Object.entries(bodies)) await visit(route, { body })
    await visit("POST /sync/history", { body: {} })
    await visit("GET /api/provider/{providerID}", { path: { providerID: "mock" } })
  },
  rest: (visitor) => visitor.visitRest(),
}

/** Calls after which a host may start its plugins again. */
export const RESTARTING_CALLS: Calls = {
  async worktrees(visitor) {
    const { visit, guide } = visitor
    const { directory } = await visit("POST /experimental/worktree", { body: { name: "branch" } })
    // A classic host answers before it has checked the files out, which is done when it starts its plugins there.
    if (directory && guide.host.profile.pluginApi === "classic")
      await guide.waitForNote('"kind":"address"', `${directory}"`)
    await visit("GET /experimental/worktree")
    await visit("POST /experimental/worktree/reset", { body: { directory } })
    await visit("DELETE /experimental/worktree", { body: { directory } })
  },
  async logins(visitor) {
    const { visit, known } = visitor
    known.providerID = "acme"
    await visit("POST /provider/{providerID}/oauth/authorize", { body: { method: 0, inputs: { team: "red" } } })
    await visit("POST /provider/{providerID}/oauth/callback", { body: { method: 0, code: "wrong" } })
    known.providerID = "other"
    await visit("PUT /auth/{providerID}", { body: { type: "api", key: "key" } })
    await visit("DELETE /auth/{providerID}")
  },
  async reloads({ visit }) {
    await visit("PATCH /config", { body: { username: "tourist" } })
    await visit("PATCH /global/config", { body: { username: "tourist" } })
    await visit("POST /instance/dispose")
    await visit("POST /global/dispose")
  },
}
