import { mkdirSync } from "node:fs"
import { expect, test } from "vitest"
import { builtFile } from "../../conformance/places.ts"
import { Registry } from "../../conformance/registry.ts"
import { sandbox } from "../support/sandbox.ts"
import { guard, listIn, snapshot } from "./support.ts"

const CONFIG = "~/.config/mimocode/mimocode.json"
const INSTALL = ["install", "guard", "--host", "mimo"]

async function configured() {
  const box = await sandbox()
  box.registry.publish(guard())
  box.write({ [CONFIG]: '{ "plugin": [] }' })
  return box
}

test.for([
  ["an unknown package", { status: 404 }, "OCP_NOT_FOUND"],
  ["a missing token", { token: "t" }, "OCP_DENIED"],
  ["a dropped connection", { reset: true }, "OCP_NETWORK"],
  ["a registry that never answers", { stall: true }, "OCP_NETWORK"],
  ["a download that is cut", { cut: true }, "OCP_NETWORK"],
  ["a tarball with the wrong integrity", { corrupt: true }, "OCP_CORRUPT_DOWNLOAD"],
])("%s gives one error and changes nothing, and the next run does the job", async ([, fault, code]) => {
  const box = await configured()
  box.registry.publish(guard("fine"))
  const before = snapshot(box.home)
  const end = box.registry.fault({ ...fault, path: /guard/ })
  const env = fault.stall ? { npm_config_fetch_timeout: "1000" } : {}
  const { stderr, ...outcome } = await box.ocp([...INSTALL, "fine"], { env })
  expect([outcome.code, stderr.match(/error:/g), stderr]).toEqual([1, ["error:"], expect.stringContaining(code)])
  expect(stderr).toContain("No plugin was installed.")
  expect(snapshot(box.home)).toEqual(before)
  end()
  expect(await box.ocp(INSTALL)).toMatchObject({ code: 0 })
})

test("a scoped registry, its token and a proxy are honoured, and no credential is printed or stored", async () => {
  const box = await configured()
  const scoped = new Registry()
  scoped.url = `${await box.network.listen(scoped.answer.bind(scoped))}/`
  scoped.publish(guard("@corp/guard"))
  scoped.fault({ token: "s3cret-token" })
  box.write({
    "~/.npmrc": `registry=${box.registry.url}\n@corp:registry=${scoped.url}\n${scoped.url.slice(5)}:_authToken=\${TOKEN}\n`,
  })

  const refused = await box.ocp(["install", "@corp/guard", "--host", "mimo"], {
    env: { TOKEN: "s3cret-wrong", OCP_DEBUG: "1" },
  })
  const done = await box.ocp(["install", "@corp/guard", "--host", "mimo"], { env: { TOKEN: "s3cret-token" } })
  const inUrl = await box.ocp(["install", `x@${box.registry.url.replace("//", "//me:s3cret@")}x.tgz`, "--host", "mimo"])
  expect([refused.code, done.code, inUrl.code]).toEqual([1, 0, 1])
  expect(refused.output + done.output + inUrl.output).not.toContain("s3cret")
  expect((await box.exec(["grep", "-r", "s3cret", box.path("~/.cache"), box.path("~/.config")])).output).toBe("")

  const proxy = `import net from "node:net"; import http from "node:http"
    http.createServer().on("connect", (request, client) => {
      console.log("tunnel", request.url)
      const server = net.connect(${new URL(box.registry.url).port}, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\\r\\n\\r\\n"))
      client.on("error", () => {}).pipe(server).pipe(client)
    }).on("request", (request, response) => {
      console.log("tunnel", request.url)
      request.pipe(http.request(request.url, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))))
    }).listen(0, "127.0.0.1", function () { console.log("port", this.address().port) })`
  const server = await box.spawn(["node", "--input-type=module", "-e", proxy])
  await server.waitFor(/port \d+/)
  const env = { npm_config_proxy: `http://127.0.0.1:${/port (\d+)/.exec(server.output)[1]}` }
  expect(await box.ocp(INSTALL, { env })).toMatchObject({ code: 0 })
  await server.waitFor("tunnel")
})

test.for([
  ["a read-only config folder", "mount --bind -o ro ~/.config ~/.config", "OCP_READ_ONLY"],
  ["a read-only cache", "mount -t tmpfs -o ro none ~/.cache", "OCP_READ_ONLY"],
  ["a generated config", `mount --bind -o ro ${CONFIG} ${CONFIG}`, 'with "./.ocp" first'],
  ["a link to a cache disk that is gone", "ln -s /gone ~/.cache/mimocode", "is a link to /gone"],
  ["a link to a config that is gone", `ln -sf ~/gone.json ${CONFIG}`, "gone.json, which does not exist"],
  ["a full cache disk", "mount -t tmpfs -o size=256k none ~/.cache", "Free some space"],
  [
    "a full config disk",
    "cp -r ~/.config /$TMPDIR/c; mount -t tmpfs -o size=64k none ~/.config; cp -r /$TMPDIR/c/* ~/.config",
    "Free some space",
  ],
])("%s gives one error and changes nothing", async ([, mount, text]) => {
  const box = await configured()
  mkdirSync(box.path("~/.cache"))
  const state = "find ~/.config ~/.cache -mindepth 1 | sort; cat ~/.config/mimocode/mimocode.json"
  const script = `${mount}; before=$(${state}); node ${builtFile("cli.cjs")} ${INSTALL.join(" ")}; echo "exit $?"; diff <(echo "$before") <(echo "$(${state})")`
  expect(await box.exec(["unshare", "--mount", "bash", "-c", script])).toMatchObject({
    stdout: "exit 1\n",
    stderr: expect.stringContaining(text),
  })
})

test("a config that is mounted by itself is edited in place", async () => {
  const box = await configured()
  box.write({ "~/outside.json": "{}" })
  const script = `mount --bind ~/outside.json ${CONFIG} && node ${builtFile("cli.cjs")} ${INSTALL.join(" ")}`
  expect(await box.exec(["unshare", "--mount", "bash", "-c", script])).toMatchObject({ code: 0 })
  expect(listIn(box, "~/outside.json")).toEqual(["./.ocp", "guard"])
})

test("twenty commands at once give what one run of each gives", async () => {
  const [box, alone] = [await configured(), await configured()]
  const names = ["a", "b", "c", "d", "e"]
  for (const each of [box, alone]) for (const name of names) each.registry.publish(guard(name))
  for (const each of [box, alone]) each.write({ [CONFIG]: '{ "plugin": ["guard"] }' })
  const commands = [...Array(15).fill(["setup"]), ...names.map((name) => ["install", name])]
  const outcomes = await Promise.all(commands.map((args) => box.ocp([...args, "--host", "mimo"])))
  expect(outcomes.map(({ code, stderr }) => code + stderr)).toEqual(Array(20).fill("0"))

  await alone.ocp(["setup", "--host", "mimo"])
  await alone.ocp(["install", ...listIn(box, CONFIG).slice(2), "--host", "mimo"])
  expect(listIn(box, CONFIG).toSorted()).toEqual(["./.ocp", ...names, "guard"])
  expect(snapshot(box.home)).toEqual(snapshot(alone.home))
})
