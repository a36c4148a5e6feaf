// The events of OpenCode 1.x that belong to no session, as those of 2.x.

import type * as Classic from "@opencode-ai/sdk/v2"
import type { EventData } from "../../opencode2/context.ts"

export type Emit = <Type extends keyof EventData>(type: Type, data: EventData[Type]) => void

export function emitOtherEvent({ type, properties }: Classic.Event, emit: Emit): void {
  if (type === "file.watcher.updated") emit("filesystem.changed", properties)
  // 2.x has kept these as they were.
  else if (/^(tui|pty|installation|vcs)\./.test(type)) emit(type as keyof EventData, properties as never)
}
