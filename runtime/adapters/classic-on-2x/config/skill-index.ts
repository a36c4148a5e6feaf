import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import path from "node:path"
import { fields, list, texts } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** The host's first prompt waits for this. */
const TIMEOUT_MS = 4_000

/** Fetches the skills that `<url>/index.json` lists into a folder that lasts as long as the plugin is loaded. */
export async function downloadSkills(adapter: AdapterContext, url: string): Promise<string> {
  const signal = AbortSignal.timeout(TIMEOUT_MS)
  async function get(relative: string): Promise<Response> {
    const response = await fetch(new URL(relative, url.replace(/\/?$/, "/")), { signal })
    if (!response.ok) throw new Error(`${relative} gave HTTP ${response.status}`)
    return response
  }

  const { skills } = fields(await (await get("index.json")).json())
  const folder = await mkdtemp(path.join(tmpdir(), "ocp-skills-"))
  adapter.onClose(() => rm(folder, { recursive: true, force: true }))
  const files = list(skills).flatMap(({ name, files }) => (texts(files) ?? []).map((file) => `${name}/${file}`))
  await Promise.all(
    files.map(async (relative) => {
      const file = path.join(folder, relative)
      if (!file.startsWith(folder + path.sep)) throw new Error("its index names a file outside its folder")
      const bytes = await (await get(`./${relative}`)).arrayBuffer()
      await mkdir(path.dirname(file), { recursive: true })
      await writeFile(file, new Uint8Array(bytes))
    }),
  )
  return folder
}
