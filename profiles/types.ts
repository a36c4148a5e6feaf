import type { BuiltinTool } from "./tools/opencode.ts"
import type { ExtraTool } from "./tools/types.ts"

/** A key of `profiles`, or "unknown". */
export type HostId = string

/**
 * Everything OCP knows about one host. Other code asks these fields and never compares an id. They describe the release
 * in `program.version`, and `releases` says how others differ.
 */
export interface HostProfile {
  id: HostId
  name: string
  /** The protocol version that OCP serves here, or "none". */
  ocpVersion: string
  /** The protocol's level of support: no plugin runs at T0, and classic and Promise v2 plugins run at T3. */
  tier: "T0" | "T3"
  /** The host that the others are measured against, on which classic plugins need no adapter. */
  reference?: boolean
  /** The plugin API that the host's loader speaks. */
  pluginApi: "classic" | "2.x" | "none"
  nativePlugin: string
  nativeSdk: string
  envPrefix: string
  program: Program
  /** The words by which a package's name or keywords say that it is made for this host. */
  keywords: string[]
  paths: Paths
  /** The files of the global config folder, weakest first. */
  configFiles: string[]
  config: ConfigRules
  cache: CacheRules
  capabilities: Capabilities
  hooks: { core: string[]; missing: string[]; extensions: string[] }
  /** The host's name for each tool that it does not call by OpenCode's. The key is OpenCode's name, or the tool's role. */
  tools?: Partial<Record<BuiltinTool | ToolRole, string>>
  /** By OpenCode's tool name: the host's key for each argument that it spells differently. */
  toolArguments?: Record<string, Record<string, string>>
  /** By the host's name: each built-in tool that OpenCode 1.x lacks, and what it means to a guard. */
  extraTools?: Record<string, ExtraTool>
  /** Present where the subagent and to-do tools take `{ operation: { action, ... } }`. */
  operations?: Operations
  /** `aliases` maps OpenCode's agent names to the host's. */
  agents?: { builtins: string[]; aliases?: Record<string, string> }
  reserved?: ReservedNames
  quirks: Quirks
  /** Where plugins live in a background service: the file in the state folder that exists while it runs. */
  service?: string
  /** The release whose plugin API OCP serves on other hosts. Moving the tests to a new release does not raise it. */
  apiLevel?: string
  /** Each range that the running release lies in is laid over the profile, in this order. */
  releases?: ReleaseRange[]
}

/** What differs from `from` on, up to but not including `before`. A field's other members stay as they are. */
export interface ReleaseRange {
  from?: string
  before?: string
  quirks?: Quirks
  capabilities?: Partial<Capabilities>
  hooks?: HostProfile["hooks"]
  extraTools?: Record<string, ExtraTool>
}

/** Names that work on OpenCode 1.x like any other, and that this host's code looks for, whoever has defined them. */
export interface ReservedNames {
  commands?: string[]
  /** The TUI runs a command of its own for these, where the server would run the plugin's. */
  tuiCommands?: string[]
  tools?: string[]
  agents?: string[]
}

export type ToolRole = "subagent" | "todoWrite" | "todoRead" | "shell" | "patch"

export interface Program {
  /** Basenames of the executable, without an extension. */
  names: string[]
  /** The release that this profile was measured on, and that the tests pin. */
  version: string
  /** The oldest release that OCP serves, where one is known. */
  oldest?: string
  /** The makers' npm package that holds the executable; `{platform}` stands for `linux-x64` and the like. */
  release?: { package: string; file: string }
  /** Variables that keep it off the network in tests, beside the `<prefix>_DISABLE_*` ones that all hosts have. */
  offlineEnv?: Record<string, string>
  /** Where two hosts share an executable's name: the major versions that are this host. */
  majors?: number[]
}

export interface Paths {
  /** The host's folder name under the XDG base directories. */
  app: string
  /** Its database, in the data folder, unless `<prefix>_DB` names another. */
  database?: string
  /** A variable that names one folder holding `config`, `data`, `cache` and `state`. It beats XDG. */
  homeVariable?: string
  /** Whether `<prefix>_CONFIG_DIR` replaces the global config folder, instead of adding one. */
  configDirReplaces?: boolean
  /** A folder under the home folder that is used in place of the XDG ones. */
  dotHome?: string
  /** The dot directories that the host scans, weakest first. */
  projectDirs: string[]
  /** The dot directories that the host plugin loads for it. */
  compatProjectDirs?: string[]
}

export interface ConfigRules {
  /** Read in each folder from the worktree root down to the working folder, weakest first. */
  projectFiles: string[]
  /** Read in each dot directory, weakest first. */
  dotFiles: string[]
  /** The files that list TUI plugins, in the same folders as the others. */
  tuiFiles?: [string, ...string[]]
  /** The name that OCP gives a config file it has to create. */
  newFile: string
  /** In the global folder, the last file that has a `plugin` list hides the lists of the others. */
  lastListWins: boolean
  /** The host drops a project's config, rules and all, if it holds an `{env:X}`, or a `{file:X}` outside the project. */
  refusesProjectVariables?: boolean
  /**
   * A file that the host writes into the global folder at its first start. If it is missing and a config there has any
   * setting, the host takes the user for an old one and allows every shell command without asking.
   */
  firstStartMarker?: string
  /** The host downloads its plugin API into a folder only once a plugin file lies there, and waits for that. */
  downloadsForPluginFiles?: boolean
  /** The host installs no plugin whose spec contains one of these: it has them built in. */
  ignoredSpecs: string[]
}

export interface CacheRules {
  /** Under the cache folder. */
  folder: string
  /** `<spec>/node_modules`, or `<spec>/<number>/node_modules` where the highest number counts. */
  layout: "plain" | "numbered"
  /** A second loader installs a bare name again, in a folder without `@latest`. */
  secondTree: boolean
  /** The host empties its cache at start unless this file holds exactly this text. */
  stamp?: { file: string; text: string }
}

export interface Capabilities {
  classicHooks: boolean
  promiseV2: boolean
  effectV2: boolean
  aisdkProviderHooks: boolean
  localPluginScan: boolean
  /** Whether `{tool,tools}/*.{ts,js}` in a scanned folder become tools. */
  localToolScan: boolean
  scansDotOpencode: boolean
  /**
   * False on MiMo 0.1.15 and OpenCode before 1.15.13, where a `tool-call` stream part needs a `tool-input-start` before
   * it. To see it, have a provider send the call alone: the next request lacks its result.
   */
  streamToolCallEnsure: boolean
  /** On MiMo 0.1.15 and OpenCode before 1.17.11, `bash` refuses a call without a `description`, as its schema says. */
  bashDescriptionRequired: boolean
  marketplacePlugins?: boolean
}

export interface Operations {
  /** The argument that holds the operation. */
  envelope: string
  /** The subagent tool's actions that start a subagent; OCP emits the first. */
  spawn: string[]
  /** The tracker's actions that change nothing; OCP emits the first. */
  read: string[]
  /** The tool that starts child sessions, which takes operations too. */
  sessionTool?: string
}

/**
 * Ways in which a host departs from the pinned OpenCode 1.x. A quirk that is absent costs nothing at run time. Where
 * none is named here, the header of the file that works around it names the releases and how to see it.
 */
export interface Quirks {
  /** What becomes of a `noReply` prompt that is sent during a turn. */
  noReply?: "held" | "refused"
  /** `ctx.ask()` returns an Effect, so awaiting it checks nothing. */
  askReturnsEffect?: boolean
  /**
   * OpenCode before 1.15.13 runs on Bun 1.3.13, whose `import()` gives a module's namespace even if it exports `then`. To
   * see it, import `export const then = (resolve) => resolve("called")`.
   */
  ignoresThenExport?: boolean
  dropsArgumentDescriptions?: boolean
  /** The title and attachments that a plugin's tool returns are dropped. */
  dropsToolResultExtras?: boolean
  losesFirstSessionCreated?: boolean
  /** A subagent runs inside its parent's session. */
  subagentsShareSession?: boolean
  /** MiMo 0.1.15 words the titles and results of some built-in tools as OpenCode once did, or its own way. */
  ownResultForms?: boolean
  /** Only the `system` of a session's first prompt is sent. */
  fixesSystemAtFirstPrompt?: boolean
  /** A prompt that names no agent goes to the agent of the one before. */
  keepsPromptAgent?: boolean
  /** A spinner is stored as a text part of the answer for a while. */
  storesProgressAsText?: boolean
  /** Kilo 7.7 has git's own patches in a message's `summary.diffs`. To see it, edit a file in a git repository. */
  keepsGitPatches?: boolean
  /** Kilo 7.7 gives the hooks of a title's request the `sessionID` `title-<session>`. */
  titleHasOwnSessionID?: boolean
  /** Plugins of the host's own that it adds to the `plugin` list which a `config` hook is shown. */
  listsOwnPlugins?: string[]
  /** The events of a request to `/api/session` do not reach the `event` hook. */
  hidesSecondEngine?: boolean
  /** The request for a title passes no hook. */
  titleSkipsHooks?: boolean
  /** MiMo 0.1.15 answers 503 to the routes that OpenCode has gained since 1.14, such as `GET /vcs/status` and `/api`. */
  lacksNewerRoutes?: boolean
  /** A session stays `busy` while a refused request is tried again. */
  hidesRetries?: boolean
  /** `session.compacted` is sent before the compaction as well as after it. */
  announcesCompactionEarly?: boolean
  /** `experimental.chat.system.transform` runs once a conversation, before the instruction files are added. */
  cachesSystemPrompt?: boolean
  /** The model is sent the `structuredContent` of an MCP result too, where OpenCode sends only its `content`. */
  showsStructuredContent?: boolean
  /** Titles and other side requests quote the conversation as stored, past `experimental.chat.messages.transform`. */
  sideRequestsSkipTransform?: boolean
  /** MiMo 0.1.15 renames a session only given `expectedRevision`, so `client.session.update` with a title fails. */
  renameNeedsRevision?: boolean
  /** Skills and instructions that a `config` hook adds are read only from inside the project. */
  confinesAddedPaths?: boolean
  /** Storing a login reloads every project, which ends the running turns. */
  reloadsOnLogin?: boolean
  /**
   * MiMo 0.1.15 uses a new object that a hook assigns to `output.args`, where OpenCode 1.x goes on with the old one. To
   * see it, assign another `command` that way in `tool.execute.before`.
   */
  takesAssignedArguments?: boolean
  /** The model is not told to give absolute paths to `read`, `write` and `edit`, as it is on OpenCode 1.x. */
  invitesRelativePaths?: boolean
  /** `~` at the start of a path is the home folder, where OpenCode 1.x takes it for a folder's name. */
  expandsHome?: boolean
  /** A header of a patch may be indented, where OpenCode 1.x refuses the patch. */
  takesIndentedPatchHeaders?: boolean
  /** `read` falls back on a file whose name differs only in its kind of spaces, quotes or accents. */
  readsLookalikes?: boolean
  /** A tool that starts processes without `shell.env`, and the variable that it gives each of them. */
  backgroundSkipsShellEnv?: { tool: string; variable: string }
  /** A tool that runs a script whose own tool calls skip the tool hooks. */
  unhookedScriptTool?: string
  /** The host asks for no permission before a script's `fetch()`. */
  scriptFetchSkipsPermission?: boolean
  /** A tool that runs workflows, whose use of files skips the tool hooks. */
  unhookedWorkflowTool?: string
  /**
   * The header that names a request's project. Kilo 7.7.2 to 7.7.9 and MiMo 0.1.15 ignore `x-opencode-directory`:
   * `GET /path` with it answers for the server's working folder.
   */
  directoryHeader?: string
  /** Past this many tool calls in one response, MiMo 0.1.15 runs only the first. To see it, have a model send 17. */
  maxCallsPerResponse?: number
}
