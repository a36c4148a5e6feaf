import { type EventSourceMessage, EventSourceParserStream } from "eventsource-parser/stream"
import type { Fields } from "./plain.ts"

/** Hosts write each event's data as JSON. */
export function parseStream(body: ReadableStream<BufferSource>): ReadableStream<Fields> {
  const parse = new TransformStream<EventSourceMessage, Fields>({
    transform: ({ data }, stream) => stream.enqueue(JSON.parse(data)),
  })
  return body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).pipeThrough(parse)
}
