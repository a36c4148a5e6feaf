import { readdirSync, readFileSync } from "node:fs"
import path from "node:path"
import { json } from "node:stream/consumers"
import { expect, test } from "vitest"
import { until } from "../support/sandbox.ts"
import { api, hostWith, seen, setOptions } from "./support.ts"

/** An OAuth server whose refresh tokens work once, in front of the scripted model. */
async function acme(box) {
  const state = { serial: 0, valid: undefined, refreshes: 0 }
  const url = await box.network.listen(async (request, response) => {
    if (request.url === "/token") {
      const { code, refresh } = await json(request)
      if (code !== "right" && refresh !== `SECRET-refresh-${state.serial}`) return {}
      if (refresh) state.refreshes++
      state.valid = `SECRET-access-${++state.serial}`
      return { access: state.valid, refresh: `SECRET-refresh-${state.serial}`, expires: Date.now() + 3_600_000 }
    }
    const { authorization, "x-acme-token": token } = request.headers
    const allowed = authorization === "Bearer SECRET-made-key-derived" || (token === state.valid && !authorization)
    if (!allowed || !request.url.startsWith("/v1/")) return void response.writeHead(401).end("{}")
    return box.model.answer(request, response)
  })
  return { state, url }
}

test("a whole login: a code, the loader's fetch, renewed tokens across a restart, and a key", async () => {
  const { box, host } = await hostWith(["login"], { service: true, config: { small_model: "mock/m" } })
  const { state, url } = await acme(box)
  setOptions(host, "login", { server: url })
  const ask = (model = "acme/m") => host.run("hi", { args: ["--model", model] })

  expect((await ask()).code).toBe(1)
  async function logIn(code) {
    const login = await box.spawn([host.profile.id, "auth", "login", "acme"], { terminal: true })
    for (const [words, keys] of [
      ["Acme account", "\r"],
      ["Team", "blue\r"],
      ["Paste the authorization code", `${code}\r`],
    ]) {
      await login.waitFor(words)
      await login.write(keys)
    }
    return login.done
  }
  expect(await logIn("wrong")).toMatchObject({ code: 1, output: expect.stringContaining("that the login failed") })
  expect(await logIn("right")).toMatchObject({ code: 0, output: expect.stringContaining("authorize?team=blue") })

  expect((await ask()).stdout).toContain("rewritten")
  expect(seen(box, "loaded")).toEqual([{ type: "oauth", account: "blue" }])
  expect((await ask("acme/extra")).body.model).toBe("extra-wire")
  expect((await ask("acme/paid")).code).toBe(1)

  state.valid = "revoked"
  expect((await ask()).stdout).toContain("rewritten")
  await host.stopService()
  expect((await ask()).stdout).toContain("rewritten")
  expect(state.refreshes).toBe(1)

  await api(host, "post", "/api/integration/acme/connect/oauth", { methodID: "oauth-2" })
  await until(() => seen(box, "loaded").at(-1).type === "api")
  expect((await ask("acme/paid")).stdout).toContain("done")

  const stored = await host.run("store it", { script: [{ tool: "store" }] })
  expect(JSON.parse(stored.results[0].output).data).toBe(true)
  expect((await api(host, "get", "/api/integration/other")).data).toMatchObject({
    methods: [{ type: "key", label: "Other key" }],
    connections: [{ method: "key" }],
  })

  const holders = readdirSync(box.home, { recursive: true, withFileTypes: true })
    .filter(
      (entry) =>
        entry.isFile() && !entry.parentPath.startsWith(host.folders.cache) && !entry.parentPath.includes(".npm"),
    )
    .filter((entry) => readFileSync(path.join(entry.parentPath, entry.name)).includes("SECRET-"))
  expect(holders.map(({ name }) => name).filter((name) => !name.startsWith("opencode.db"))).toEqual([])
})

test("an expired login in the classic auth.json is taken over and renewed, and logging out holds", async () => {
  const { box, host } = await hostWith(["login"], { service: true, config: { small_model: "mock/m" } })
  const { state, url } = await acme(box)
  setOptions(host, "login", { server: url })
  const acmeLogin = { type: "oauth", access: "SECRET-old", refresh: "SECRET-refresh-0", expires: 1 }
  box.write({ [path.join(host.folders.data, "auth.json")]: { acme: acmeLogin } })
  const ask = () => host.run("hi", { args: ["--model", "acme/m"] })

  expect((await ask()).stdout).toContain("rewritten")
  expect((await ask()).stdout).toContain("rewritten")
  expect(state.refreshes).toBe(1)
  const { data: stored } = await api(host, "get", "/api/credential")
  expect(stored).toMatchObject([{ value: { access: state.valid } }])

  await api(host, "delete", `/api/credential/${stored[0].id}`)
  await host.stopService()
  expect((await ask()).code).toBe(1)
})
