// For MiMo, whose subagent and to-do tools each take one of several operations.

import type { HostProfile } from "../../../profiles/types.ts"
import { readOperation, wrapOperation } from "../../tools/names.ts"
import { type Fields, fields } from "../../util/plain.ts"
import { keepForm } from "./arguments/align.ts"
import { listBranches } from "./arguments/shape.ts"
import type { Call, Tool } from "./types.ts"

/** The arguments of one of a tool's actions, or undefined if it lacks that action. A loose schema lacks none. */
export function findAction(host: HostProfile, tool: Tool, action: string): Fields | undefined {
  const schema = fields(tool.inputSchema)
  const forms = listBranches(schema, [readOperation(host, schema.properties)]).map((form) => fields(form.properties))
  const listActions = (form: Fields): unknown[] => [fields(form.action).const ?? fields(form.action).enum ?? []].flat()
  return forms.some((form) => listActions(form).length) ? forms.find((form) => listActions(form).includes(action)) : {}
}

/** A provider's call, made into a call of the host's tool with this operation. */
export function toOperationCall(call: Call, tool: Tool, host: HostProfile, operation: Fields): Call {
  return { ...call, toolName: tool.name, input: keepForm(call.input, wrapOperation(host, operation)) }
}
