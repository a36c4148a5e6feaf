import { readFile } from "node:fs/promises"
import { homedir } from "node:os"
import path from "node:path"
import type { SkillInfo } from "../../../opencode2/context.ts"
import { swallow } from "../../../report/trace.ts"
import { defined, fields, text, texts } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { readDocuments } from "./markdown.ts"
import type { Edit } from "./read.ts"
import { downloadSkills } from "./skill-index.ts"

interface BunGlob {
  Glob: new (pattern: string) => { scanSync(options: { cwd: string; absolute: true; dot: true }): Iterable<string> }
}

export async function serveSkills(adapter: AdapterContext, { before, after }: Edit): Promise<void> {
  const [old, now] = [fields(before.skills), fields(after.skills)]
  const paths = added(old.paths, Array.isArray(after.skills) ? after.skills : now.paths)
  const downloads = added(old.urls, now.urls).map((url) =>
    downloadSkills(adapter, url).catch((error: unknown) => void adapter.fault("skills.urls setting", error)),
  )
  const folders = [...paths, ...(await Promise.all(downloads)).flatMap((folder) => folder ?? [])]
  const isSkill = (file: string): boolean => path.basename(file) === "SKILL.md"
  const documents = await Promise.all(folders.map((folder) => readDocuments(resolve(adapter, folder), isSkill)))
  const skills = documents.flat().map(({ file, data, body }): SkillInfo => {
    const id = text(data.name) ?? path.basename(path.dirname(file))
    return defined({ id, name: id, description: text(data.description), path: file, content: body })
  })
  await adapter.transform("skills setting", adapter.context.skill, (editor) => {
    for (const skill of skills) editor.add({ ...skill })
  })
}

/** Files are read again for each request, as a classic host reads them; a URL is fetched once. */
export async function serveInstructions(adapter: AdapterContext, { before, after }: Edit): Promise<void> {
  const sources = added(before.instructions, after.instructions).map((source) => {
    if (!/^https?:\/\//.test(source)) return () => listFiles(resolve(adapter, source)).map(read)
    let fetched: Promise<string> | undefined
    return () => {
      fetched ??= download(source)
      return [fetched]
    }
  })
  await adapter.context.session.hook("context", async (request) => {
    const reads = sources.flatMap((source) => source()).map((each) => each.catch(swallow("reading instructions")))
    for (const text of await Promise.all(reads)) if (text) request.system.push({ type: "text", text })
  })
}

async function read(file: string): Promise<string> {
  return `Instructions from: ${file}\n${await readFile(file, "utf8")}`
}

async function download(url: string): Promise<string> {
  const response = await fetch(url, { signal: AbortSignal.timeout(5_000) })
  return response.ok ? `Instructions from: ${url}\n${await response.text()}` : ""
}

function listFiles(pattern: string): string[] {
  const wild = pattern.search(/[*?{]/)
  if (wild < 0) return [pattern]
  const cwd = pattern.slice(0, pattern.lastIndexOf(path.sep, wild) + 1)
  const { Glob } = (globalThis as unknown as { Bun: BunGlob }).Bun
  try {
    return [...new Glob(pattern.slice(cwd.length)).scanSync({ cwd, absolute: true, dot: true })].sort()
  } catch {
    return []
  }
}

function added(before: unknown, after: unknown): string[] {
  return (texts(after) ?? []).filter((item) => !texts(before)?.includes(item))
}

function resolve({ directory }: AdapterContext, file: string): string {
  return path.resolve(directory, file.replace(/^~(?=\/)/, homedir))
}
