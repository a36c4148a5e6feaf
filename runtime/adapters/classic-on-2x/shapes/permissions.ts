import path from "node:path"
import type * as Classic from "@opencode-ai/sdk/v2"
import { toClassicPermissionRequest } from "../../../convert/permissions.ts"
import type { PermissionRequest } from "../../../opencode2/context.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { type Fields, fields, list, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** A request with the `metadata` that 1.x gives it, by which plugins decide it or describe it. */
export async function readPermissionRequest(
  adapter: AdapterContext,
  request: PermissionRequest,
): Promise<Classic.PermissionRequest> {
  const classic = toClassicPermissionRequest(request)
  const { permission, patterns, metadata } = classic
  if (permission === CLASSIC_TOOLS.shell) {
    // The host stores the model's own command, which a hook may have replaced with the one that is asked for.
    const stored = text((await findInput(adapter, request)).command)
    const command = stored && patterns.every((each) => stored.includes(each)) ? stored : patterns.join("\n")
    return { ...classic, metadata: { command, ...metadata } }
  }
  const [file] = permission === "edit" ? list(metadata.files) : []
  if (!file) return classic
  const filepath = path.resolve(adapter.directory, text(file.file) ?? "")
  return { ...classic, metadata: { filepath, diff: file.patch, ...metadata } }
}

async function findInput({ context }: AdapterContext, { sessionID, source }: PermissionRequest): Promise<Fields> {
  const stored = source ? await context.session.context({ sessionID }) : []
  const step = stored.find(({ id }) => id === source?.messageID)
  const calls = step?.type === "assistant" ? step.content : []
  return fields(fields(fields(calls.find((each) => each.type === "tool" && each.id === source?.id)).state).input)
}
