import type { Args } from "./plain.ts"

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
