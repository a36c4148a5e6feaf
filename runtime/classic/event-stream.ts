import { type Args, isRecord } from "../vocabulary.ts"
import { type BusEvent, createEventTranslator } from "./events.ts"
import type { Stage } from "./stage.ts"

/** The same server-sent events, in OpenCode's names. The global stream holds each one as a `payload`. */
export function translateStream(body: ReadableStream<BufferSource>, stage: Stage): ReadableStream<Uint8Array> {
  const events = createEventTranslator(stage)
  const translate = new TransformStream<Args, string>({
    async transform(data, stream) {
      const event = (isRecord(data.payload) ? data.payload : data) as unknown as BusEvent
      const send = (shown: BusEvent): void =>
        stream.enqueue(`data: ${JSON.stringify(data.payload ? { ...data, payload: shown } : shown)}\n\n`)
      events.translate(event).forEach(send)
      const next = events.followUp(event)
      if (next) send(await next)
    },
  })
  return parseStream(body).pipeThrough(translate).pipeThrough(new TextEncoderStream())
}

/** Hosts write each event as one `data:` line of JSON. */
export function parseStream(body: ReadableStream<BufferSource>): ReadableStream<Args> {
  let unfinished = ""
  const parse = new TransformStream<string, Args>({
    transform(text, stream) {
      const lines = text.split("\n")
      lines[0] = unfinished + lines[0]
      unfinished = lines.pop() ?? ""
      for (const line of lines) if (line.startsWith("data:")) stream.enqueue(JSON.parse(line.slice(5)))
    },
  })
  return body.pipeThrough(new TextDecoderStream()).pipeThrough(parse)
}
