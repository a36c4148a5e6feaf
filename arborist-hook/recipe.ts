import path from "node:path"
import { getNodeValue } from "jsonc-parser"
import { facadeTarball } from "../loader/facade-tarball.ts"
import { readText } from "../loader/files.ts"
import { eolOf } from "../loader/jsonc-edit.ts"
import { FACADES, isFacade, type Kit } from "../loader/kit.ts"
import { type Manifest, parseManifest, readManifest } from "../loader/manifest.ts"
import { HOOK_FOLDER } from "../loader/project/folder.ts"
import { JsonFields } from "../loader/project/json-fields.ts"
import { type Built, type Edit, onUndo, type Recipe } from "../loader/project/recipe.ts"
import { parseConfig } from "../runtime/config-text.ts"
import { LOCKFILES, lockedFacades } from "./lockfile.ts"

type Fields = Record<string, Record<string, unknown> | undefined>

const SCRIPT = `${HOOK_FOLDER}/apply.cjs`
const COMMAND = `node ${SCRIPT}`
const OVERRIDE = /^file:(\.\/)?\.ocp\//
const LOCKED_BY_YARN = /^\S.*\r?\n {2}version .*\r?\n {2}resolved "file:(\.\/)?\.ocp\/.*\r?\n( .*\r?\n)*(\r?\n)?/gm

/**
 * Nothing in a project can reach into the stock npm. What it does offer is an override, and the root's `dependencies`
 * script, which runs after every command that changes the tree.
 */
export const npm: Recipe = {
  drop: ({ hook, kit }) => ({
    [SCRIPT]: hook("apply.cjs"),
    ...Object.fromEntries(Object.keys(FACADES).map((name) => tarballOf(kit, name))),
  }),
  edits: () => [manifestEdit, ...LOCKFILES.map(lockfileEdit)],
  advice: (root) => [
    ...namedBy(readManifest(root) ?? {}).map(
      (name) => `package.json names ${name} itself, and npm lets nothing override that: the real package stays.`,
    ),
    "Next: run `npm install`, and commit .ocp with package.json and the lockfile.",
    `With --ignore-scripts, npm adapts no plugin: run \`${COMMAND}\` afterwards, or leave it to the resident (\`ocp setup\`).`,
  ],
}

/** bun and Yarn classic get the same files, and the user makes the edit. */
export const pasted: Recipe = {
  drop: npm.drop,
  edits: () => [onUndo("yarn.lock", (text) => text.replace(LOCKED_BY_YARN, ""))],
  advice: () => [
    `With --ignore-scripts, run \`${COMMAND}\` afterwards, or leave it to the resident (\`ocp setup\`).`,
    "Put these fields into package.json, which bun and Yarn classic both read, then install and commit .ocp:",
  ],
}

/** Each field holds the user's own entries too, so that it can replace the one that is there. */
export function fieldsToPaste(root: string, { kit }: Built): Fields {
  // bun allows comments and trailing commas in package.json.
  const file = path.join(root, "package.json")
  const tree = parseConfig(readText(file) ?? "", file)
  const own: Fields = tree ? getNodeValue(tree) : {}
  // bun reads `resolutions` only where there is no `overrides`.
  const overridden = ["resolutions", ...(own.overrides ? ["overrides"] : [])].map((field) => {
    const free = Object.keys(FACADES).filter((name) => isFree(own[field]?.[name]))
    const ranges = free.map((name) => [name, `file:./${tarballOf(kit, name)[0]}`])
    return [field, { ...own[field], ...Object.fromEntries(ranges) }]
  })
  const scripts = { ...own.scripts, postinstall: withCommand(own.scripts?.postinstall) }
  return { ...Object.fromEntries(overridden), scripts }
}

const manifestEdit: Edit = {
  file: "package.json",
  emptyParts: (text) => ["overrides", "scripts"].filter((field) => new JsonFields(text, "package.json").isEmpty(field)),
  add(text, { kit }) {
    const fields = new JsonFields(text, "package.json")
    const named = namedBy(parseManifest(text, "package.json"))
    for (const name of Object.keys(FACADES).filter((each) => isFree(fields.get("overrides", each)))) {
      // An override that differs from the root's own range is npm's EOVERRIDE.
      if (named.includes(name)) fields.delete("overrides", name, true)
      else fields.set("overrides", name, `file:${tarballOf(kit, name)[0]}`)
    }
    fields.set("scripts", "dependencies", withCommand(fields.get("scripts", "dependencies")))
    return fields.text
  },
  remove(text, wasEmpty) {
    const fields = new JsonFields(text, "package.json")
    for (const script of ["dependencies", "postinstall"]) {
      const line = fields.get("scripts", script)
      if (line === COMMAND) fields.delete("scripts", script, wasEmpty("scripts"))
      else if (typeof line === "string")
        fields.set("scripts", script, line.replace(`${COMMAND} && `, "").replace(` && ${COMMAND}`, ""))
    }
    for (const field of ["overrides", "resolutions"]) {
      const own = Object.keys(FACADES).filter((name) => OVERRIDE.test(String(fields.get(field, name))))
      for (const name of own) fields.delete(field, name, wasEmpty(field))
    }
    return fields.text
  },
}

/** A locked facade satisfies its plugin's range, so npm would go on asking for a tarball that is gone. */
function lockfileEdit(file: string): Edit {
  return onUndo(file, (text) => {
    const lockfile = parseManifest(text, file) as Fields
    const facades = lockedFacades(lockfile).filter(({ resolved }) => resolved.includes(`${HOOK_FOLDER}/`))
    if (!facades.length) return text
    for (const { location } of facades) delete lockfile.packages?.[location]
    return `${JSON.stringify(lockfile, null, /^[ \t]+/m.exec(text)?.[0])}\n`.replaceAll("\n", eolOf(text))
  })
}

/** A facade's path from the root, and its bytes. An override that names a folder gives dangling links on npm 10. */
function tarballOf(kit: Kit, name: string): [string, Buffer] {
  const { fileName, bytes } = facadeTarball(kit, name, FACADES[name]?.version as string)
  return [`${HOOK_FOLDER}/${fileName}`, bytes]
}

function withCommand(script: unknown): string {
  if (typeof script !== "string") return COMMAND
  return script.includes(COMMAND) ? script : script ? `${COMMAND} && ${script}` : COMMAND
}

/** Whether the user has left this override to OCP. */
function isFree(range: unknown): boolean {
  return range === undefined || OVERRIDE.test(String(range))
}

function namedBy({ dependencies, devDependencies, peerDependencies, optionalDependencies }: Manifest): string[] {
  return Object.keys({ ...dependencies, ...devDependencies, ...peerDependencies, ...optionalDependencies }).filter(
    isFacade,
  )
}
