// Where the user has switched it on, a classic host watches the whole project. 2.x watches only git's HEAD.

import type * as StreamModule from "effect/Stream"
import type { ClassicEvent } from "../../../convert/events/to-classic.ts"
import { callService, findService, importFromHost, watchServices } from "../../../opencode2/workarounds/services.ts"
import { asHost } from "../../../process/project-cwd.ts"
import type { AdapterContext } from "../context.ts"

type Change = { path: string; type: "create" | "update" | "delete" }

const EVENTS = { create: "add", update: "change", delete: "unlink" } as const
/** Folders that are large or change all the time. */
const IGNORED = [".git", "node_modules", "vendor", "dist", "build", "target", ".next", ".cache", "__pycache__", ".venv"]

export function watchFiles(adapter: AdapterContext, send: (event: ClassicEvent) => void): void {
  const { context, directory } = adapter
  async function follow(): Promise<void> {
    const ignore = IGNORED.flatMap((name) => [name, `**/${name}/**`])
    const stream = await callService(context, "Watcher", "subscribe", { path: directory, type: "directory", ignore })
    const Stream = await importFromHost<typeof StreamModule>("effect/Stream")
    const changes = Stream.toAsyncIterable(stream as StreamModule.Stream<Change>)[Symbol.asyncIterator]()
    adapter.signal.addEventListener("abort", () => void changes.return?.(), { once: true })
    for await (const { path: file, type } of { [Symbol.asyncIterator]: () => changes }) {
      send({ type: "file.watcher.updated", properties: { file, event: EVENTS[type] } })
    }
  }

  let isStarted = false
  adapter.onClose(
    watchServices(context, () => {
      if (isStarted || !findService(context, "Watcher")) return
      isStarted = true
      asHost(follow).catch((error: unknown) => adapter.signal.aborted || adapter.fault("file watcher", error))
    }),
  )
}
