import { existsSync } from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { locateSpec } from "../../loader/cache/layout.ts"
import { quotePath } from "../../loader/doctor/fixes.ts"
import { mimo, opencode2 } from "../../profiles/index.ts"
import { redact } from "../../runtime/util/redact.ts"
import { sandbox } from "../support/sandbox.ts"
import { guard, listIn } from "./support.ts"

const HOSTS = ["--host", "mimo", "--host", "opencode2"]
const CONFIG = "~/.config/mimocode/mimocode.json"

test.for([
  "https://me:HUSH@host/a.tgz",
  "https://HUSH@host/a.tgz",
  "https://me:HUSH@HUSH@host/a.tgz",
  "https://me:HUSH%2F%40HUSH@host:8443/@scope/a.tgz",
  "https://me:HUSH'HUSH@host/a.tgz",
  "https://me:HUSH/HUSH#HUSH@host/a.tgz",
  "https://me:12-HUSH@host/a.tgz",
  "git+ssh://me:12-HUSH@host/a.git",
  "git+https://oauth2:HUSH@host/a.git#main",
  "git+ssh://me:HUSH@host/a.git",
  "git+https://host/a.git?private_token=HUSH",
  "https://host/a.tgz?v=1&access_token=HUSH.HUSH&b=2",
  "https://host/a.tgz?X-Amz-Credential=HUSH/HUSH&X-Amz-Signature=HUSH",
  "https://host/a.tgz?sv=1&sig=HUSH%2BHUSH%3D",
])("the secret in %s is in no spelling of its spec", (url) => {
  const spec = `a@${url}`
  const env = { HOME: "/home/me", USERPROFILE: "C:\\Users\\me" }
  const folders = [mimo, opencode2].flatMap((host) =>
    [path.posix, path.win32].map((paths) => locateSpec(host, spec, "plugin", env, paths)),
  )
  for (const text of [spec, encodeURIComponent(spec), ...folders, `open '${folders[0]}/node_modules/a' failed`]) {
    expect(redact(text)).not.toContain("HUSH")
    expect(redact(redact(text))).toBe(redact(text))
  }
})

test.for([
  "git+ssh://git@host/a.git",
  "git+ssh://git@host:owner/a.git#semver:^1",
  "git@host:owner/a.git",
  "http://127.0.0.1:4873/@scope/a/-/a-1.0.0.tgz",
  "/cache/a@http:/127.0.0.1:4873/@scope/a.tgz/node_modules/a@1",
  "http://[::1]:4873/@scope/a",
  "https://my_host/@scope/a",
  "a@file:/code/a@1/b",
  "file:///code/node_modules/@scope/a",
  "https://host/a?author=me@host&monkeys=2",
  "see https://host:8080, or write to me@host",
])("%s holds no secret, and stays whole", (text) => {
  expect(redact(text)).toBe(text)
})

test("a proxy's password is hidden too", () => {
  expect(redact("socks5://me:HUSH@proxy:1080")).toBe("socks5://***@proxy:1080")
})

test("what follows a secret stays", () => {
  expect(redact("get https://me:pw@host/@s/a.tgz?token=abc&v=1: 404 (/c/a.tgz?key=abc/node_modules/a)")).toBe(
    "get https://***@host/@s/a.tgz?token=***&v=1: 404 (/c/a.tgz?key=***/node_modules/a)",
  )
})

test("no command prints a password, its JSON parses, and what it prints can be typed back", async () => {
  const box = await sandbox()
  const url = `${box.registry.publish(guard()).replace("//", "//me:HUSH@")}?token=HUSH`
  const run = async (args, options = {}) => {
    const outcome = await box.ocp(args, { env: { OCP_DEBUG: "1" }, ...options })
    expect(outcome.output).not.toContain("HUSH")
    return outcome
  }
  expect(await run(["install", url, ...HOSTS], { terminal: true })).toMatchObject({ code: 0 })
  expect(await run(["install", url.replace("1.0.0", "9.0.0"), ...HOSTS])).toMatchObject({ code: 1 })
  expect(await run([url])).toMatchObject({ code: 2 })

  const folder = locateSpec(mimo, `guard@${url}`, "plugin", box.env)
  box.write({ [CONFIG]: { plugin: [`guard@${url}`, url] }, [`${folder}/node_modules/guard/package.json`]: "{" })
  for (const command of ["list", "doctor"]) await run([command, ...HOSTS])
  JSON.parse((await run(["doctor", "--json", ...HOSTS])).stdout)
  const { hosts } = JSON.parse((await run(["list", "--json", ...HOSTS])).stdout)
  await run(["remove", hosts[0].plugins[1].spec, "--host", "mimo"])
  expect(listIn(box, CONFIG)).toEqual([`guard@${url}`])

  await box.exec(["sh", "-c", redact(`rm -r ${quotePath(folder)}`)])
  expect(existsSync(folder)).toBe(false)
})

test("overrides prints the user's entries whole, and leaves out one with a password", async () => {
  const box = await sandbox()
  const own = { lib: "git+ssh://git@host/lib.git", other: "https://host/a.tgz?v=1" }
  box.write({ "package.json": { resolutions: { ...own, private: "https://me:HUSH@host/a.tgz" } } })
  const { stdout, stderr } = await box.ocp(["overrides", "--json"])
  const { resolutions } = JSON.parse(stdout)
  expect([resolutions, resolutions.private]).toEqual([expect.objectContaining(own), undefined])
  expect(stderr).toMatch(/^Keep your own "private" entry/)
})

test("overrides takes a shell variable for no password, and gives the command for a postinstall that has one", async () => {
  const box = await sandbox()
  const own = { ping: "curl https://host/?token=$TOKEN", push: `git push https://me:\${TOKEN}@host/a.git` }
  box.write({ "package.json": { scripts: { ...own, postinstall: "curl https://host/?token=HUSH" } } })
  const { stdout, stderr, output } = await box.ocp(["overrides", "--json"])
  expect(JSON.parse(stdout).scripts).toEqual(own)
  expect(stderr).toContain("It has to start with: node .ocp/apply.cjs &&")
  expect(output).not.toContain("HUSH")
})
