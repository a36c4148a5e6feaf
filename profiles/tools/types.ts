/** What a built-in tool that OpenCode 1.x lacks means to a guard. */
export interface ExtraTool {
  equivalents?: Equivalent[]
  /** Why a guard that knows only OpenCode's tools has nothing to check. */
  harmless?: string
  /** Arguments that look like a path, a command or a URL, and why no such guard needs to see them. */
  harmlessArguments?: Record<string, string>
  /** The tool runs a script. The text says how the script's own calls reach the hooks. */
  script?: string
}

/** A call to one of OpenCode's tools that does what the host's call does, or a part of it. */
export interface Equivalent {
  /** OpenCode's name for the tool. */
  tool: string
  /** The host's key for each of OpenCode's. There is one call for each text that the first key holds. */
  keys: Record<string, string>
  /** Arguments that OpenCode requires and that the host's call may lack. */
  defaults?: Record<string, string>
  /** The argument that holds the keys: an object, a list of objects, or the JSON text of either. */
  within?: string
  /** The values that other keys must have. */
  when?: Record<string, string[]>
  /** The first key is not passed on as it is. */
  form?: "address" | "repository" | "trimmed" | "png" | "jpeg" | { command: string }
  /** The tool reads a path otherwise than the host's `read` does: from the worktree, or with `~` as a folder's name. */
  paths?: "fromWorktree" | "withoutHome"
  /** The keys are in the result's metadata, because the tool picks what it opens. A refusal withholds the result. */
  fromResult?: true
  /** The first key names a process, and hooks see the call that started it. This is its id in that call's metadata. */
  process?: string
  /** The call only reports, so `tool.execute.before` has nothing to refuse. */
  afterOnly?: true
}

/** What a guard judges. OpenCode asks the model to make a `file` absolute. A `patch` has paths in its headers. */
export type ArgumentKind = "file" | "path" | "patch" | "command" | "url"
