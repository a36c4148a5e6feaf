import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { openHostVersions } from "../../loader/commands/host-version.ts"
import { detect } from "../../profiles/detect.ts"
import { locateFolders } from "../../profiles/folders.ts"
import { kilo, mimo, opencode2 } from "../../profiles/index.ts"
import { findHosts, servable } from "../../profiles/installed.ts"

/** A home with these folders, and a PATH with these shell scripts. */
function machine({ folders = [], programs = {} } = {}) {
  const home = mkdtempSync(path.join(tmpdir(), "ocp-home-"))
  onTestFinished(() => rmSync(home, { recursive: true }))
  for (const folder of ["bin", ...folders]) mkdirSync(path.join(home, folder), { recursive: true })
  for (const [name, script] of Object.entries(programs)) {
    writeFileSync(path.join(home, "bin", name), `#!/bin/sh\n${script}\n`)
    chmodSync(path.join(home, "bin", name), 0o755)
  }
  return { HOME: home, PATH: path.join(home, "bin") }
}

const found = async (env, named = []) =>
  (await findHosts(named, env, openHostVersions(env).of)).map(({ profile, source }) => `${profile.id} by ${source}`)

test.for([
  ["opencode", { execPath: "/x/opencode", argv: ["bun", "/$bunfs/root/x", "run", "fix mimocode"] }],
  ["opencode", { execPath: "/x/opencode", env: { KILO_API_KEY: "k", MIMOCODE: "1", ZCODE_SESSION_ID: "s" } }],
  ["opencode2", { execPath: "/x/opencode", execArgv: ["--user-agent=opencode/latest/2.2.5/cli"], hint: "opencode" }],
  ["kilo", { execPath: "C:\\bin\\kilo.exe", env: { OPENCODE: "1", OPENCODE_PID: "7" }, pid: 7 }],
  ["mimo", { execPath: "/x/renamed", env: { KILO_PID: "6", MIMOCODE_PID: "7" }, pid: 7 }],
  ["zcode", { execPath: "/usr/bin/node", argv: ["node", "/app/resources/glm/zcode.cjs"] }],
  ["mimo", { execPath: "/x/mimo", env: { OPENCODE_COMPAT_HOST: "kilo" } }],
  ["kilo", { execPath: "/x/fork", env: { OPENCODE_COMPAT_HOST: "kilo" }, hint: "mimo" }],
  ["unknown", { execPath: "/x/fork", env: { OPENCODE_COMPAT_HOST: "bogus" }, hint: "mimo" }],
  ["mimo", { execPath: "/x/opencode", execArgv: ["--user-agent=mimocode/0.1.15"] }],
  ["opencode2", { execPath: "/x/opencode-cli", execArgv: ["--user-agent=opencode/prod/2.2.5/desktop"] }],
  ["opencode2", { execPath: "/x/opencode", execArgv: ["--user-agent=opencode/3.0.0"] }],
  ["opencode2", { execPath: "/x/opencode", execArgv: ["--user-agent=opencode/beta/0.0.0-beta-19/cli"] }],
  ["opencode", { execPath: "/x/opencode", execArgv: ["--user-agent=opencode/0.0.0-dev-202612"] }],
  [
    "opencode",
    { execPath: "/x/OpenCode Helper", env: { OPENCODE_CLIENT: "desktop" }, versions: { electron: "41.0.0" } },
  ],
  ["unknown", { execPath: "/usr/bin/node", argv: ["node", "app.js"], env: { OPENCODE_CLIENT: "desktop" } }],
  [
    "unknown",
    { execPath: "/usr/bin/node", argv: ["node", "app.js", "mimo"], env: { KILO: "1", KILO_PID: "6" }, pid: 7 },
  ],
])("the running program decides (%s, case %#)", ([id, options]) => {
  expect(detect({ execArgv: [], ...options, env: { ...machine(), ...options.env } }).id).toBe(id)
})

test("folders name a host only when they name just one", () => {
  const options = { execPath: "/usr/bin/node", argv: [] }
  expect(detect({ ...options, env: machine({ folders: [".config/kilo"] }) })).toMatchObject({
    id: "kilo",
    source: "config",
  })
  const several = detect({ ...options, env: machine({ folders: [".config/kilo", ".config/mimocode"] }) })
  expect(several).toMatchObject({
    id: "unknown",
    supported: false,
    message: expect.stringContaining("no plugin can run"),
  })
})

test("a command finds every host, and refuses when none can run plugins", async () => {
  const env = machine({
    folders: [".config/mimocode", ".config/opencode", ".zcode"],
    programs: { kilo: "", opencode: "echo opencode v2.2.5" },
  })
  expect(await found(env)).toEqual(["opencode2 by binary", "kilo by binary", "mimo by config", "zcode by config"])
  expect(() => servable([])).toThrow("No supported host")
  const only = await findHosts([], machine({ folders: [".zcode"] }), async () => undefined)
  expect(() => servable(only)).toThrow(".zcode-plugin")
})

test("the gate takes a pin, then the binary's name, then --version, and refuses an unreadable answer", async () => {
  const env = machine({ programs: { opencode: "echo 1.19.5", broken: "echo hello" } })
  const at = (name) => path.join(env.PATH, name)
  expect(await found(env)).toEqual(["opencode by binary"])
  expect(await found({ ...env, OPENCODE_BIN: at("opencode2") })).toEqual(["opencode2 by hint"])
  expect(await found({ ...env, OPENCODE_BIN: at("opencode2"), OPENCODE_VERSION: "v1" })).toEqual(["opencode by pin"])
  await expect(found({ ...env, OPENCODE_BIN: at("broken") })).rejects.toThrow("--version")
  await expect(found({ ...env, OPENCODE_VERSION: "v9" })).rejects.toThrow("OPENCODE_VERSION")
  expect(await found({ ...env, OPENCODE_BIN: at("broken") }, [opencode2])).toEqual(["opencode2 by flag"])
})

test("a version manager's shim finds its tools, is asked again after a switch, and the host writes nothing", async () => {
  const data = `"\${XDG_DATA_HOME:-$HOME/.local/share}"`
  const env = machine({
    folders: [".local/share/manager"],
    programs: { opencode: `read version < ${data}/manager/active && /bin/mkdir ${data}/opencode && echo $version` },
  })
  const share = path.join(env.HOME, ".local/share")
  for (const [version, id] of [
    ["1.19.5", "opencode"],
    ["2.2.5", "opencode2"],
    ["3.0.0", "opencode2"],
  ]) {
    writeFileSync(path.join(share, "manager/active"), `${version}\n`)
    const versions = openHostVersions(env)
    expect((await findHosts([], env, versions.of)).map(({ profile }) => profile.id)).toEqual([id])
    versions.save()
  }
  expect(readdirSync(share, { recursive: true }).sort()).toEqual(["manager", "manager/active"])
})

test("XDG variables and MIMOCODE_HOME move the folders, on Windows too", () => {
  const env = { HOME: "/h", XDG_CACHE_HOME: "/c #%名" }
  expect(locateFolders(kilo, env)).toMatchObject({ config: "/h/.config/kilo", cache: "/c #%名/kilo" })
  expect(locateFolders(mimo, { ...env, MIMOCODE_HOME: "/m" })).toMatchObject({ config: "/m/config", cache: "/m/cache" })
  expect(() => locateFolders(mimo, { ...env, MIMOCODE_HOME: "m" })).toThrow("relative")
  expect(locateFolders(kilo, { USERPROFILE: "C:\\Users\\a b" }, path.win32).state).toBe(
    "C:\\Users\\a b\\.local\\state\\kilo",
  )
})
