import type { Event } from "@opencode-ai/sdk/v2"
import { parseStream } from "../../../util/event-stream.ts"
import { type Fields, isRecord } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { EventTranslator } from "./index.ts"

/** The same server-sent events, in OpenCode's names. The global stream holds each one as a `payload`. */
export function translateStream(
  body: ReadableStream<BufferSource>,
  adapter: AdapterContext,
): ReadableStream<Uint8Array> {
  const events = new EventTranslator(adapter)
  const translate = new TransformStream<Fields, string>({
    async transform(data, stream) {
      const event = (isRecord(data.payload) ? data.payload : data) as Event
      const send = (shown: Event): void =>
        stream.enqueue(`data: ${JSON.stringify(data.payload ? { ...data, payload: shown } : shown)}\n\n`)
      events.translate(event).forEach(send)
      const next = events.followUp(event)
      if (next) send(await next)
    },
  })
  return parseStream(body).pipeThrough(translate).pipeThrough(new TextEncoderStream())
}
