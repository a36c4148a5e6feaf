import { readdir, readFile } from "node:fs/promises"
import path from "node:path"
import type { HostProfile } from "../../../../profiles/types.ts"
import { scannedFolders } from "../../../config/layers.ts"
import { toClassicAgentEntry } from "../../../convert/config.ts"
import { swallow } from "../../../report/trace.ts"
import { defined, type Fields } from "../../../util/plain.ts"

export interface Document {
  file: string
  /** The path below the folder that was searched, without its extension. */
  name: string
  data: Fields
  body: string
}

/** The agents and commands that the user keeps as Markdown files. */
export async function readMarkdownConfig(host: HostProfile, cwd: string): Promise<Fields> {
  const folders = scannedFolders(host, { cwd, env: process.env }).map(({ folder }) => folder)
  async function section(kind: string, entry: (document: Document) => Fields): Promise<Fields> {
    const searched = folders.flatMap((folder) => [kind, `${kind}s`].map((name) => path.join(folder, name)))
    const documents = await Promise.all(searched.map((folder) => readDocuments(folder, (file) => file.endsWith(".md"))))
    return Object.fromEntries(documents.flat().map((document) => [document.name, defined(entry(document))]))
  }
  const toAgent = ({ name, data, body }: Document): Fields => ({ name, ...toClassicAgentEntry(data), prompt: body })
  return {
    agent: {
      ...(await section("agent", toAgent)),
      ...(await section("mode", (document) => ({ ...toAgent(document), mode: "primary" }))),
    },
    command: await section("command", ({ data, body }) => ({ ...data, template: body })),
  }
}

/** The Markdown files at any depth of a folder. A folder that is not there has none. */
export async function readDocuments(folder: string, wanted: (file: string) => boolean): Promise<Document[]> {
  const files = (await readdir(folder, { recursive: true }).catch(() => [])).filter(wanted).sort()
  const documents = files.map(async (relative): Promise<Document[]> => {
    const file = path.join(folder, relative)
    const source = await readFile(file, "utf8").catch(swallow("reading a Markdown file"))
    if (source === undefined) return []
    const [, head, body = source] = /^\uFEFF?---\r?\n(.*?)\r?\n---(.*)/s.exec(source) ?? []
    const data = head ? (await import("./front-matter.ts")).readFrontMatter(head) : {}
    return [{ file, name: relative.slice(0, -".md".length).replaceAll(path.sep, "/"), data, body: body.trim() }]
  })
  return (await Promise.all(documents)).flat()
}
