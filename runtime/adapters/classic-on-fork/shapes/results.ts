// The results of MiMo's built-in tools in the forms of OpenCode 1.x. The host and the model keep their own.

import { fileURLToPath } from "node:url"
import type { Todo } from "@opencode-ai/sdk/v2"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { describeRead } from "../../../tools/read-results.ts"
import { readCreatedId } from "../../../tools/todo-statuses.ts"
import { formatTodos } from "../../../tools/todo-tool.ts"
import { count, type Fields, list, fields as record } from "../../../util/plain.ts"
import { both, fields, type Lens, lazily, overlay, plain, text } from "./lens.ts"

const BASE_FOLDER = /^(Base directory for this skill: )(file:\/\/.*)$/m

/**
 * By OpenCode's name of the tool: the lens for a result, given the call's arguments and that result. Each replaces only
 * what the host has written, so that a plugin's edits still show.
 */
const RESULTS: Record<string, (args: Fields, result: Fields) => Lens> = {
  [CLASSIC_TOOLS.shell]: ({ command }, { title, metadata }) =>
    title && title === record(metadata).description ? overlay({ title: command }) : plain,

  [CLASSIC_TOOLS.patch]: (_args, { title, output, metadata }) => {
    const names = list(record(metadata).files).map(({ relativePath }) => relativePath)
    const isOwn = /^\d+ files?$/.test(String(title)) || names.includes(title)
    return isOwn ? overlay({ title: String(output).split("\n\n")[0] }) : plain
  },

  read({ offset }, { output, metadata }) {
    const { truncated, display } = record(metadata)
    if (display || !String(output).includes("</type>\n")) return plain
    const describe = (): unknown => describeRead(String(output), count(offset) ?? 1, truncated === true).display
    return fields({ metadata: lazily("display", describe) })
  },

  skill(_args, { output }) {
    const [own, label, url = ""] = BASE_FOLDER.exec(String(output)) ?? []
    if (!own || !URL.canParse(url)) return plain
    const classic = label + fileURLToPath(url)
    const show = text((all) => ({
      shown: all.replace(own, () => classic),
      back: (edited) => edited.replace(classic, () => own),
    }))
    return fields({ output: show })
  },

  [CLASSIC_TOOLS.todoWrite](args, result) {
    const own = findTrackerText(String(result.output), record(args.operation))
    if (!own) return plain
    const todos = list(args.todos).map(({ content, status, priority }) => ({ content, status, priority }) as Todo)
    const { title, output: classic } = formatTodos(todos)
    const output = text((all) => ({
      shown: all.replace(own, () => classic),
      back: (edited) => restoreTrackerText(own, classic, edited),
    }))
    return both(
      String(result.title).startsWith("Task ") ? overlay({ title }) : plain,
      fields({ output, metadata: overlay({ todos }) }),
    )
  },
}

export function hasOwnResult(tool: string): boolean {
  return Object.hasOwn(RESULTS, tool)
}

/** The lens for the result of a call, or for the state of its part. */
export function showResult(tool: string, args: Fields): Lens {
  return (result) => {
    const isComplete = hasOwnResult(tool) && typeof record(result).output === "string"
    return ((isComplete && RESULTS[tool]?.(args, record(result))) || plain)(result)
  }
}

function findTrackerText(output: string, { action, summary }: Fields): string | undefined {
  const [change] = /^\w+ → \w+/.exec(output) ?? []
  const written = action === "create" ? `Created ${readCreatedId(output)} (open): ${summary}` : `rename → "${summary}"`
  return output.includes(written) ? written : change
}

/** Whatever a plugin has made of the list, the model needs the id of the item that it has created. */
function restoreTrackerText(own: string, classic: string, edited: string): string {
  if (edited.includes(classic)) return edited.replace(classic, () => own)
  const id = readCreatedId(own)
  return id ? `Created ${id} (open): ${edited}` : edited
}
