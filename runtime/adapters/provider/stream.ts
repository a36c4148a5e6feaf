import type { Reply } from "./reply.ts"
import type { Part } from "./types.ts"

/**
 * Reads the source only when the consumer asks, and by `getReader` alone, so a stream from another realm works.
 * A pipe would do neither, and would drop the parts that it has queued when the source fails.
 */
export function rewriteStream(source: ReadableStream<Part>, reply: Reply): ReadableStream<Part> {
  const reader = source.getReader()
  let failure: { error: unknown } | undefined
  let cancelled = false

  async function pull(controller: ReadableStreamDefaultController<Part>): Promise<void> {
    if (failure) throw failure.error
    for (;;) {
      let next: ReadableStreamReadResult<Part> | undefined
      try {
        next = await reader.read()
      } catch (error) {
        failure = { error }
      }
      if (cancelled) return
      const parts = next && !next.done ? reply.push(next.value) : reply.release()
      for (const part of parts) controller.enqueue(part)
      if (next?.done) return controller.close()
      if (failure && !parts.length) throw failure.error
      if (parts.length) return
    }
  }

  function cancel(reason: unknown): Promise<void> {
    cancelled = true
    return failure ? Promise.resolve() : reader.cancel(reason)
  }

  return new ReadableStream({ pull, cancel }, { highWaterMark: 0 })
}
