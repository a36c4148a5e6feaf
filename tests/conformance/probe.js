// A classic plugin with every hook. It writes down which are called, and what the host is like.
import { appendFileSync } from "node:fs"

const note = (name, value = true) => appendFileSync(process.env.PROBE_FILE, `${JSON.stringify([name, value])}\n`)

export const Probe = async ({ client }) => {
  note("process", { execPath: process.execPath, execArgv: process.execArgv })
  note("headers", [...new Headers(client._client?.getConfig().headers).keys()])
  const called = (name, result) => async () => note(`hook ${name}`) ?? result
  return {
    ...Object.fromEntries(JSON.parse(process.env.PROBE_HOOKS).map((name) => [name, called(name)])),
    auth: { provider: "mock", methods: [{ type: "api", label: "Key" }], loader: called("auth", {}) },
    provider: { id: "anthropic", models: called("provider", {}) },
    async "tool.execute.after"({ tool }, { title }) {
      note("hook tool.execute.after")
      if (tool === "probe") note("title", title)
    },
    async config(config) {
      note("hook config")
      config.command = { ...config.command, greet: { template: "Greet." } }
    },
    async event({ event: { type, properties } }) {
      note("hook event")
      if (type !== "permission.asked") return
      note("asked")
      const path = { id: properties.sessionID, permissionID: properties.id }
      await client.postSessionIdPermissionsPermissionId({ path, body: { response: "once" } })
    },
    tool: {
      probe: {
        description: "Probes",
        args: { word: (await import("zod")).z.string().describe("Described") },
        async execute(_, context) {
          note("hook tool")
          const asking = context.ask({ permission: "probe", patterns: ["*"], always: [], metadata: {} })
          note("askReturnsEffect", !(asking instanceof Promise))
          await asking
          return { title: "Probed", output: "probed" }
        },
      },
    },
  }
}
