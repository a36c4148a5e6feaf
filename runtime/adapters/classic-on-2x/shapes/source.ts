// What a plugin's own code names. Some things have to be ready before a plugin first asks, and cost too much to give to all.

import { readFile } from "node:fs/promises"
import { createRequire } from "node:module"
import path from "node:path"
import { entered } from "../../../plugin/context.ts"
import { getCodeOwner, isRuntime } from "../../../process/project-cwd.ts"
import { swallow } from "../../../report/trace.ts"
import type { AdapterContext } from "../context.ts"

export const TOPICS = {
  todos: /todowrite|todo\.updated|session\??\.todo\b/i,
  /** The members of a tool's context that the published type leaves out. */
  messages: /\bmessages\b/,
  extra: /\bextra\b/,
}
type Topic = keyof typeof TOPICS

/** For `adapter.once`. */
export async function findTopics({ plugin }: AdapterContext): Promise<Set<Topic>> {
  const found = new Set<Topic>()
  const search = async (file: string): Promise<void> => {
    const source = (await readFile(file, "latin1").catch(swallow("reading a plugin's file"))) ?? ""
    for (const topic of Object.keys(TOPICS) as Topic[])
      if (!found.has(topic) && TOPICS[topic].test(source)) found.add(topic)
  }
  await Promise.all(listOwnFiles(plugin).map(search))
  return found
}

/** The files that are loaded, less the dependencies: the SDK names everything. */
function listOwnFiles({ root, name }: AdapterContext["plugin"]): string[] {
  const folder = path.join(root, path.sep)
  if (!entered().has(path.resolve(root))) return getCodeOwner(`${folder} ${name}`).paths
  // In Bun, this holds the ES modules too.
  return Object.keys(createRequire(import.meta.url).cache).filter(
    (file) =>
      file.startsWith(folder) &&
      !file.includes("node_modules", folder.length) &&
      !isRuntime(file.slice(folder.length - 1)),
  )
}
