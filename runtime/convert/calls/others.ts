// The built-in tools whose results on 2.x are close to those on 1.x.

import { formatTodos } from "../../tools/todo-tool.ts"
import { list, text } from "../../util/plain.ts"
import { toClassicTodos } from "../todos.ts"
import { toTitle, type Viewer } from "./view.ts"

export const glob: Viewer = {
  show: ({ input, text: output, metadata }, place) => ({ title: toTitle(place, input.path), output, metadata }),
}

export const grep: Viewer = {
  show({ input, text: own, metadata }) {
    let output = own.replace(/^No matches found/, "No files found")
    if (metadata.truncated) {
      output = output
        .replace(/^Found \d+ matches$/m, "$& (more matches available)")
        .replace(/^\(Results are truncated: showing first \d+ results\./m, "(Results truncated.")
    }
    return { title: text(input.pattern) ?? "", output, metadata }
  },
}

export const webfetch: Viewer = {
  show: ({ input, text: output, metadata: { contentType = "", ...metadata } }) => ({
    title: `${input.url} (${contentType})`,
    output,
    metadata,
  }),
}

export const websearch: Viewer = {
  show: ({ input, text: output, metadata }) => ({ title: `Web Search: ${input.query}`, output, metadata }),
}

export const skill: Viewer = {
  show: ({ text: own, metadata: { directory: dir, ...metadata } }) => ({
    title: `Loaded skill: ${metadata.name}`,
    output: own.replace("<skill_files>\n</skill_files>", "<skill_files>\n\n</skill_files>"),
    metadata: { ...metadata, dir },
  }),
}

export const question: Viewer = {
  show({ input, text: output, metadata }) {
    const { length } = list(input.questions)
    return { title: `Asked ${length} question${length > 1 ? "s" : ""}`, output, metadata }
  },
}

export const todowrite: Viewer = {
  show({ text: own, metadata }) {
    const todos = toClassicTodos(metadata)
    const { title, output } = formatTodos(todos)
    return {
      title,
      output: own.replace(/^Todos (?:cleared|updated: .*)/, () => output),
      metadata: { ...metadata, todos },
    }
  },
}
