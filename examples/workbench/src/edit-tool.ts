import { isUtf8 } from "node:buffer"
import { readFile, stat, writeFile } from "node:fs/promises"
import { homedir } from "node:os"
import path from "node:path"
import type { Plugin } from "@opencode/plugin"
import type { ToolContext } from "@opencode/plugin/promise/tool"
import { applySplices, diffOf, type Edit, linesOf, splicesOf, withTags } from "./line-tags.ts"

const MAX_BYTES = 5_000_000
const BOM = "\uFEFF"

const DESCRIPTION = `Edits a file by the line tags that the read tool shows, as in "12#a3f9: text", without repeating the old text.
All edits of one call refer to the file as it was read. If a tag no longer fits, nothing is edited and you are shown the current lines.
Tags are not part of the file: leave them out of every text, in other edit tools too.`

const INPUT = {
  type: "object",
  properties: {
    path: { type: "string", description: "The file, absolute or relative to the working folder" },
    edits: {
      type: "array",
      minItems: 1,
      items: {
        type: "object",
        properties: {
          op: { type: "string", enum: ["replace", "delete", "insert_before", "insert_after"] },
          from: { type: "string", description: "The tag of the line, such as 12#a3f9" },
          to: { type: "string", description: "The tag of the last line, for a range" },
          text: { type: "string", description: "The new lines. Not for delete" },
        },
        required: ["op", "from"],
      },
    },
  },
  required: ["path", "edits"],
} as const

/** Tags the lines that `read` shows, and adds `hashline_edit`, which takes those tags as anchors. */
export async function addEditTool(ctx: Plugin.Context): Promise<void> {
  const { directory, project } = ctx.location
  const resolve = (name: string): string =>
    path.resolve(
      directory,
      name.replace(/^~(?=[\\/])/, () => homedir()),
    )

  await ctx.tool.hook("execute.after", async (event) => {
    if (event.tool !== "read" || event.status !== "completed") return
    const { content = [] } = event.result
    const parts = typeof content === "string" ? [{ type: "text" as const, text: content }] : content
    // A folder, an image or a very large file is shown as the host shows it.
    const source = await readText(resolve(String((event.input as { path?: unknown }).path))).catch(() => undefined)
    if (!source) return
    const lines = linesOf(source.text)
    const tagged = parts.map((part) => (part.type === "text" ? { ...part, text: withTags(part.text, lines) } : part))
    event.result = { ...event.result, content: tagged }
  })

  async function edit(input: { path: string; edits: Edit[] }, call: ToolContext): Promise<string> {
    const { sessionID, agent, messageID, id } = call
    const ask = (action: string, resource: string, save: string, metadata = {}): Promise<void> => {
      const source = { type: "tool" as const, messageID, id }
      return ctx.permission.assert({ sessionID, agent, source, action, resources: [resource], save: [save], metadata })
    }
    const file = resolve(input.path)
    const isInside = [directory, project.directory].some((folder) => contains(folder, file))
    const name = (isInside ? path.relative(directory, file) : file).replaceAll(path.sep, "/")
    const folder = `${path.posix.dirname(name)}/*`
    if (!isInside) await ask("external_directory", folder, folder)
    // A wrong tag is answered with the file's lines, so the user's rules for reading hold too.
    await ask("read", name, "*")

    const { bom, text } = await readText(file)
    const lines = linesOf(text)
    const splices = splicesOf(input.edits, lines)
    await ask("edit", name, "*", { filepath: file, diff: diffOf(name, lines, splices) })
    const { edited, places } = applySplices(lines, splices)
    await alone(async () => {
      if ((await readText(file)).text !== text) throw new Error(`${name} changed meanwhile. Read it again.`)
      await writeFile(file, bom + edited.map((line) => line.text + line.end).join(""))
    })
    const moved = edited.length === lines.length ? "" : "\nLater lines have moved: read them again before editing them."
    return `Edited ${name}:\n${places}${moved}`
  }

  await ctx.tool.transform((tools) =>
    tools.add({
      name: "hashline_edit",
      description: DESCRIPTION,
      input: INPUT,
      options: { codemode: false, permission: "edit" },
      execute: async (input, call) => ({ content: await edit(input as { path: string; edits: Edit[] }, call) }),
    }),
  )
}

let writing: Promise<unknown> = Promise.resolve()

/** Calls in one response run at once, and the second must see what the first wrote. */
function alone(write: () => Promise<void>): Promise<void> {
  const done = writing.then(write)
  writing = done.catch(() => {})
  return done
}

/** Bytes that are not UTF-8 throw, since writing them back as text would damage them. */
async function readText(file: string): Promise<{ bom: string; text: string }> {
  const info = await stat(file)
  if (!info.isFile() || info.size > MAX_BYTES) throw new Error(`${file} is not a file of at most 5 MB.`)
  const bytes = await readFile(file)
  if (!isUtf8(bytes)) throw new Error(`${file} is not UTF-8 text.`)
  const text = bytes.toString()
  return text.startsWith(BOM) ? { bom: BOM, text: text.slice(1) } : { bom: "", text }
}

function contains(folder: string, file: string): boolean {
  const relative = path.relative(folder, file)
  return folder !== path.parse(folder).root && relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative)
}
