import path from "node:path"
import { OcpError } from "../profiles/error.ts"
import { zcode } from "../profiles/index.ts"
import { listCommands, readSkills } from "./assets.ts"
import { reportLeftovers } from "./leftovers.ts"
import { MANIFEST, type Manifest, readDeclared, toSlug } from "./manifest.ts"
import { checkOutput, toJsonFile, writeOutput } from "./output.ts"
import { type File, type Remark, Source } from "./source.ts"

export interface MigrateOptions {
  out: string
  /** The plugin's name; with several plugins, the catalog's. */
  name?: string
  dryRun?: boolean
}

export interface Migration {
  format: 1
  /** A migration does not change ZCode's tier. */
  tier: typeof zcode.tier
  out: string
  marketplace: string
  plugins: Migrated[]
  files: string[]
}

export interface Migrated {
  name: string
  source: string
  skills: string[]
  commands: string[]
  notCarried: Remark[]
  /** What is carried, and will not be quite the same. */
  notes: Remark[]
}

interface Packed {
  manifest: Manifest
  files: Map<string, File>
  report: Migrated
}

/** ZCode does not look for a catalog in `.zcode-plugin/`. */
const CATALOG = ".claude-plugin/marketplace.json"

/** Packs plugins' skills and commands as a ZCode marketplace. Every refusal comes before the first write. */
export function migrate(folders: string[], options: MigrateOptions): Migration {
  const out = path.resolve(options.out)
  const sources = folders.map((folder) => new Source(path.resolve(folder)))
  const held = checkOutput(out, sources)
  const isAlone = sources.length === 1
  const packed = sources.map((source) => pack(source, isAlone ? options.name : undefined))
  const plugins = packed.map(({ report }) => report)
  assertDistinct(plugins)

  const marketplace = toSlug(options.name ?? (isAlone ? (plugins[0] as Migrated).name : "opencode-plugins"))
  const files = new Map<string, File>()
  const entries = packed.map(({ manifest: { name, description, version }, files: own }) => {
    const folder = isAlone ? "" : `plugins/${name}`
    for (const [file, content] of own) files.set(path.posix.join(folder, file), content)
    return { name, source: `./${folder}`, description, version }
  })
  files.set(CATALOG, toJsonFile({ name: marketplace, plugins: entries }))
  if (!options.dryRun) writeOutput(out, files, held)
  return { format: 1, tier: zcode.tier, out, marketplace, plugins, files: [...files.keys()] }
}

function pack(source: Source, name: string | undefined): Packed {
  const declared = readDeclared(source, name)
  const { manifest } = declared
  const skills = readSkills(source, declared.skills)
  const commands = listCommands(source, declared.commands)
  reportLeftovers(source, [...skills, ...commands])
  if (!skills.length && !commands.length) {
    const left = source.left.map((remark) => `\n  ${remark.path}: ${remark.message}`).join("")
    const message = `${source.root} has no skill or command that ZCode could take, and ZCode runs no OpenCode plugin code.${left}`
    const hint = 'If they lie in an unusual folder, name it in "skills" or "commands" of package.json.'
    throw new OcpError("OCP_NOTHING_TO_MIGRATE", message, hint)
  }
  return {
    manifest,
    files: new Map([[MANIFEST, toJsonFile(manifest)], ...[...skills, ...commands].flatMap(({ files }) => [...files])]),
    report: {
      name: manifest.name,
      source: source.root,
      skills: skills.map((skill) => skill.name),
      commands: commands.map((command) => command.name),
      notCarried: source.left,
      notes: source.changed,
    },
  }
}

function assertDistinct(plugins: Migrated[]): void {
  for (const plugin of plugins) {
    const first = plugins.find(({ name }) => name === plugin.name) as Migrated
    if (first === plugin) continue
    const message = `${first.source} and ${plugin.source} would both be the plugin "${plugin.name}".`
    throw new OcpError("OCP_NAME_CLASH", message, "Migrate one of them by itself, with --name.")
  }
}
