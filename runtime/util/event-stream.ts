import type { Fields } from "./plain.ts"

/** Hosts write each event as one `data:` line of JSON. */
export function parseStream(body: ReadableStream<BufferSource>): ReadableStream<Fields> {
  let unfinished = ""
  const parse = new TransformStream<string, Fields>({
    transform(text, stream) {
      const lines = text.split("\n")
      lines[0] = unfinished + lines[0]
      unfinished = lines.pop() ?? ""
      for (const line of lines) if (line.startsWith("data:")) stream.enqueue(JSON.parse(line.slice(5)))
    },
  })
  return body.pipeThrough(new TextDecoderStream()).pipeThrough(parse)
}
