// A plugin, or its installer, writes skills, agents and commands into OpenCode's folders, which no fork reads.

import { existsSync } from "node:fs"
import path from "node:path"
import type { Hooks } from "@opencode-ai/plugin"
import { hostFlag } from "../../../profiles/folders.ts"
import { opencode } from "../../../profiles/opencode.ts"
import type { HostProfile } from "../../../profiles/types.ts"
import { type Document, readDocuments } from "../../adapters/classic-on-2x/config/markdown.ts"
import { scannedFolders } from "../../config/layers.ts"
import { bindHooks } from "../../plugin/merge-hooks.ts"
import { shared } from "../../process/shared-state.ts"
import { type Fields, fields, getEntry, text, texts } from "../../util/plain.ts"
import { toAgentEntry, toCommandEntry } from "./entries.ts"

const isMarkdown = (file: string): boolean => file.endsWith(".md")
const isSkill = (file: string): boolean => path.basename(file) === "SKILL.md"

/** Adds them to the config: before the plugin's own hook, which sees them on OpenCode, and after it, which may write more. */
export function withOpenCodeFolders(given: Hooks, host: HostProfile, cwd: string): Hooks {
  const hooks = bindHooks(given)
  const adapted: Hooks = {
    ...hooks,
    async config(config) {
      await addFiles(config as Fields, host, cwd)
      await hooks.config?.(config)
      await addFiles(config as Fields, host, cwd)
    },
  }
  // Read each time, because some plugins settle their tools only in their `config` hook.
  return Object.defineProperty(adapted, "tool", { get: () => given.tool, enumerable: true })
}

/** What the host has under the same name wins. Each file is added once, so a plugin can take an entry out again. */
async function addFiles(config: Fields, host: HostProfile, cwd: string): Promise<void> {
  const configs = shared("ties.added-files.1", () => new WeakMap<object, Set<string>>())
  const added = getEntry(configs, config, () => new Set<string>())
  const place = { cwd, env: process.env }
  const own = scannedFolders(host, place).map(({ folder }) => folder)
  const skipsProject = hostFlag(host, "DISABLE_PROJECT_CONFIG")
  const folders = scannedFolders(opencode, place)
    .filter(({ scope, folder }) => !(skipsProject && scope === "project") && !own.includes(folder))
    .map(({ folder }) => folder)

  /** By name. As on OpenCode, a later folder wins. */
  async function readNew(
    kind: string,
    wanted: typeof isSkill,
    toName: typeof nameEntry,
  ): Promise<[string, Document][]> {
    const documents = await readKind(folders, kind, (file) => wanted(file) && !added.has(file))
    for (const { file } of documents) added.add(file)
    return [...new Map(documents.map((document) => [toName(document), document]))]
  }
  function addEntries(key: string, documents: [string, Document][], toEntry: (document: Document) => Fields): void {
    const entries = documents.filter(([name]) => !Object.hasOwn(fields(config[key]), name))
    if (!entries.length) return
    config[key] = {
      ...fields(config[key]),
      ...Object.fromEntries(entries.map(([name, each]) => [name, toEntry(each)])),
    }
  }

  // A file that is named like one of the host's agents holds the user's settings for OpenCode's.
  const builtins = (host.agents?.builtins ?? []).filter((name) => !host.reserved?.agents?.includes(name))
  const isNewAgent = ([name]: [string, Document]): boolean => !builtins.includes(host.agents?.aliases?.[name] ?? name)
  addEntries("agent", (await readNew("agent", isMarkdown, nameEntry)).filter(isNewAgent), toAgentEntry)
  addEntries("command", await readNew("command", isMarkdown, nameEntry), toCommandEntry)

  const skills = await readNew("skill", isSkill, nameEntry)
  if (!skills.length) return
  const taken = new Set((await readKind(own, "skill", isSkill)).map(nameEntry))
  const paths = skills.filter(([name]) => !taken.has(name)).map(([, { file }]) => path.dirname(file))
  config.skills = { ...fields(config.skills), paths: [...paths, ...(texts(fields(config.skills).paths) ?? [])] }
}

function nameEntry({ name, data }: Document): string {
  return text(data.name) ?? name
}

/** `wanted` is given each file's whole path. */
async function readKind(folders: string[], kind: string, wanted: (file: string) => boolean): Promise<Document[]> {
  const searched = folders.flatMap((folder) => [kind, `${kind}s`].map((name) => path.join(folder, name)))
  const read = (folder: string): Promise<Document[]> => readDocuments(folder, (file) => wanted(path.join(folder, file)))
  return (await Promise.all(searched.filter((folder) => existsSync(folder)).map(read))).flat()
}
