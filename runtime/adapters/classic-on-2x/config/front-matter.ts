import { parseDocument } from "yaml"
import { traceSwallowed } from "../../../report/trace.ts"
import { type Fields, fields } from "../../../util/plain.ts"

/** Gives what can be read. The hosts are lenient too, since people leave colons in a description unquoted. */
export function readFrontMatter(source: string): Fields {
  const quoted = source.replace(
    /^(\w+): +([^\s"'[{>|].*: .*?)\r?$/gm,
    (_line, key, value) => `${key}: ${JSON.stringify(value)}`,
  )
  try {
    return fields(parseDocument(quoted, { logLevel: "silent" }).toJS())
  } catch (error) {
    traceSwallowed("reading front matter", error)
    return {}
  }
}
