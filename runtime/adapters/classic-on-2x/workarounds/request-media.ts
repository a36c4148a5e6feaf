// Host: OpenCode 2.2.5
// Behaviour: A file in a model request has to be an instance of a class that plugins cannot import. The class of the
// request's messages is a schema, which makes one as it decodes.
// To see it without OCP: push `{ type: "media", media: { mediaType, source } }` in a `context` hook. The turn fails.

import type { FilePart } from "@opencode-ai/sdk/v2"
import { toV2Media } from "../../../convert/parts.ts"
import type { ModelRequest, RequestMessage, RequestPart } from "../../../opencode2/context.ts"
import { importFromHost } from "../../../opencode2/workarounds/services.ts"
import { swallow, traceSwallowed } from "../../../report/trace.ts"
import { isPlain, json } from "../../../util/plain.ts"

interface Schemas {
  decodeUnknownSync(schema: unknown): (encoded: unknown) => RequestMessage
}

/** Gives the function that makes a part of this request from a plugin's file, if the host takes it. */
export async function createMediaMaker({
  messages,
}: ModelRequest): Promise<(file: FilePart) => RequestPart | undefined> {
  const Message = messages.find((message) => !isPlain(message))?.constructor
  const schemas =
    Message && (await importFromHost<Schemas>("effect/Schema").catch(swallow("importing the host's schemas")))
  return (file) => {
    if (!/^(data|https?):/.test(file.url)) return undefined
    try {
      return schemas?.decodeUnknownSync(Message)({ role: "user", content: [json(toV2Media(file))] }).content[0]
    } catch (error) {
      return void traceSwallowed("making a file for a request", error)
    }
  }
}
