import path from "node:path"
import { getNodeValue } from "jsonc-parser"
import { readText } from "../loader/fs/files.ts"
import { type Assets, FACADES, readFacadeManifest } from "../loader/package/assets.ts"
import type { LockEntry } from "../loader/package/dependencies.ts"
import { packFacade } from "../loader/package/facade-tarball.ts"
import { readManifest, tryManifest } from "../loader/package/manifest.ts"
import { listDeclared } from "../loader/package/recognize.ts"
import { HOOK_FOLDER } from "../loader/project/folder.ts"
import { JsonFields } from "../loader/project/json-fields.ts"
import { type Built, type Edit, type ManagerSetup, onUndo } from "../loader/project/manager-setup.ts"
import { matchFolders } from "../loader/project/members.ts"
import { parseConfig } from "../runtime/config/parse.ts"
import { LOCKFILES, relock } from "./lockfile.ts"

type Fields = Record<string, Record<string, unknown> | undefined>

const SCRIPT = `${HOOK_FOLDER}/apply.cjs`
const COMMAND = `node ${SCRIPT}`
/** A `postinstall` also runs for those who install the published package, which has no `.ocp`. */
const COMMAND_IF_PRESENT = `node -e "fs.existsSync('${SCRIPT}') && require('./${SCRIPT}')"`
const OVERRIDE = /^file:(\.\/)?\.ocp\//
const LOCKED_BY_YARN = /^\S.*\r?\n {2}version .*\r?\n {2}resolved "file:(\.\/)?\.ocp\/.*\r?\n( .*\r?\n)*(\r?\n)?/gm

/**
 * Nothing in a project can reach into the stock npm. What it does offer is an override, and the root's `dependencies`
 * script, which runs after every command that changes the tree.
 */
export const npm: ManagerSetup = {
  files: ({ hook, assets }) => ({
    [SCRIPT]: hook("apply.cjs"),
    ...Object.fromEntries(Object.keys(FACADES).map((name) => packTarball(assets, name))),
  }),
  edits: (root) => [planManifestEdit(root), ...LOCKFILES.map((file) => planLockfileEdit(root, file))],
  advice: (root) => [
    ...listNamed(root).map(
      (name) => `The project names ${name} itself, and npm cannot override that: the real package stays.`,
    ),
    ...(hasTreeAlone(root)
      ? ["Delete node_modules first: with no lockfile, npm cannot swap the API under an installed plugin."]
      : []),
    "Next: run `npm install`, and commit .ocp with package.json and the lockfile.",
    `With --ignore-scripts, npm adapts no plugin: run \`${COMMAND}\` afterwards, or leave it to OCP's own plugin (\`ocp setup\`).`,
  ],
}

/** bun and Yarn classic get the same files, and the user makes the edit. */
export const pasted: ManagerSetup = {
  files: npm.files,
  edits: () => [onUndo("yarn.lock", (text) => text.replace(LOCKED_BY_YARN, ""))],
  advice: () => [
    `With --ignore-scripts, run \`${COMMAND}\` afterwards, or leave it to OCP's own plugin (\`ocp setup\`).`,
    "Put these fields into package.json, which bun and Yarn classic both read, then install and commit .ocp:",
  ],
}

/** Each field holds the user's own entries too, so that it can replace the one that is there. `command` starts the `postinstall`. */
export function planFields(root: string, { assets }: Built): { fields: Fields; command: string } {
  // bun allows comments and trailing commas in package.json.
  const file = path.join(root, "package.json")
  const tree = parseConfig(readText(file) ?? "", file)
  const own: Fields = tree ? getNodeValue(tree) : {}
  // bun reads `resolutions` only where there is no `overrides`.
  const overridden = ["resolutions", ...(own.overrides ? ["overrides"] : [])].map((field) => {
    const free = Object.keys(FACADES).filter((name) => isFree(own[field]?.[name]))
    const ranges = free.map((name) => [name, `file:./${packTarball(assets, name)[0]}`])
    return [field, { ...own[field], ...Object.fromEntries(ranges) }]
  })
  const command = own.name && own.version && !own.private ? COMMAND_IF_PRESENT : COMMAND
  const scripts = { ...own.scripts, postinstall: withCommand(own.scripts?.postinstall, command) }
  return { fields: { ...Object.fromEntries(overridden), scripts }, command }
}

const planManifestEdit = (root: string): Edit => ({
  file: "package.json",
  emptyParts: (text) => ["overrides", "scripts"].filter((field) => new JsonFields(text, "package.json").isEmpty(field)),
  add(text, { assets }) {
    const fields = new JsonFields(text, "package.json")
    const named = listNamed(root)
    for (const name of Object.keys(FACADES).filter((each) => isFree(fields.get("overrides", each)))) {
      if (named.includes(name)) fields.delete("overrides", name, true)
      else fields.set("overrides", name, `file:${packTarball(assets, name)[0]}`)
    }
    fields.set("scripts", "dependencies", withCommand(fields.get("scripts", "dependencies")))
    return fields.text
  },
  remove(text, wasEmpty) {
    const fields = new JsonFields(text, "package.json")
    for (const script of ["dependencies", "postinstall"]) {
      const line = fields.get("scripts", script)
      if (typeof line !== "string" || !line) continue
      if (withoutCommand(line)) fields.set("scripts", script, withoutCommand(line))
      else fields.delete("scripts", script, wasEmpty("scripts"))
    }
    for (const field of ["overrides", "resolutions"]) {
      const own = Object.keys(FACADES).filter((name) => OVERRIDE.test(String(fields.get(field, name))))
      for (const name of own) fields.delete(field, name, wasEmpty(field))
    }
    return fields.text
  },
})

function planLockfileEdit(root: string, file: string): Edit {
  const undo = onUndo(file, (text) => relock(text, file))
  // That one says what is installed, and the next install is to replace it.
  if (file.startsWith("node_modules/")) return undo
  return { ...undo, add: (text, built) => text && relock(text, file, listOverridden(root, built)) }
}

/** The facades that the hook's overrides lead to, as a lockfile holds them. */
function listOverridden(root: string, built: Built): Record<string, LockEntry> {
  const manifest = planManifestEdit(root).add(readText(path.join(root, "package.json")) ?? "", built)
  const fields = new JsonFields(manifest, "package.json")
  const entries = Object.entries(FACADES).flatMap(([name, { version }]) => {
    const resolved = String(fields.get("overrides", name))
    if (!OVERRIDE.test(resolved)) return []
    const { dependencies } = readFacadeManifest(built.assets, name)
    const { integrity } = packFacade(built.assets, name, version)
    return [[name, { version, resolved, integrity, dependencies }]]
  })
  return Object.fromEntries(entries)
}

/** A facade's path from the root, and its bytes. An override that names a folder gives dangling links on npm 10. */
function packTarball(assets: Assets, name: string): [string, Buffer] {
  const { fileName, bytes } = packFacade(assets, name, FACADES[name]?.version as string)
  return [`${HOOK_FOLDER}/${fileName}`, bytes]
}

function withCommand(script: unknown, command = COMMAND): string {
  if (typeof script !== "string") return command
  return script.includes(command) ? script : [command, withoutCommand(script)].filter(Boolean).join(" && ")
}

function withoutCommand(script: string): string {
  const without = (text: string, command: string): string =>
    text === command ? "" : text.replace(`${command} && `, "").replace(` && ${command}`, "")
  return [COMMAND, COMMAND_IF_PRESENT].reduce(without, script)
}

function hasTreeAlone(root: string): boolean {
  const present = LOCKFILES.filter((file) => readText(path.join(root, file))?.includes("/@opencode"))
  return present.length === 1 && present[0]?.startsWith("node_modules/") === true
}

/** Whether the user has left this override to OCP. */
function isFree(range: unknown): boolean {
  return range === undefined || OVERRIDE.test(String(range))
}

/**
 * The APIs that the project or a member names itself. Overriding one for the root is npm's EOVERRIDE. For a member, npm
 * looks for the tarball in that member's folder, and fails with ENOENT or ERESOLVE.
 */
function listNamed(root: string): string[] {
  const { workspaces } = (readManifest(root) ?? {}) as { workspaces?: { packages?: unknown } }
  const names = [root, ...matchFolders(root, workspaces?.packages ?? workspaces)].flatMap((folder) =>
    listDeclared(tryManifest(folder) ?? {}),
  )
  return Object.keys(FACADES).filter((name) => names.includes(name))
}
