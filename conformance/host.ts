import { existsSync } from "node:fs"
import path from "node:path"
import { applyEdits, modify } from "jsonc-parser"
import { listPaths, readText } from "../loader/fs/files.ts"
import { type Folders, locateFolders } from "../profiles/folders.ts"
import type { HostProfile } from "../profiles/types.ts"
import { createToolNames } from "../runtime/tools/names.ts"
import { type Fields, isRecord } from "../runtime/util/plain.ts"
import { type ModelRequest, readRequest } from "./chat.ts"
import type { Command, CommandOptions, Outcome } from "./command.ts"
import { writeFiles } from "./files.ts"
import type { Call, Turn } from "./model.ts"
import type { Scratch } from "./scratch.ts"
import { HostServer } from "./server.ts"

export interface HostOptions {
  /** Merged into the global config file. False writes no file, not even for the model. */
  config?: Fields | false
  /** Further ids for the scripted model, such as `gpt-5`. */
  models?: string[]
  /** On OpenCode 2.x, uses the background service in place of `--standalone`. */
  service?: boolean
}

export interface RunOptions extends CommandOptions {
  script?: Turn[]
  /** Further arguments of `run`, such as `["--agent", "plan"]`. */
  args?: string[]
}

/** `tools`, `system`, `text` and `results` are those of the last request of an agent. */
export interface Run extends Outcome, ModelRequest {
  /** All that the model was sent meanwhile, by any command of the sandbox: titles and subagents too. */
  requests: ModelRequest[]
}

/** One real host inside a sandbox. */
export class Host {
  readonly box: Scratch
  readonly profile: HostProfile
  readonly #service: boolean

  constructor(box: Scratch, profile: HostProfile, options: HostOptions) {
    this.box = box
    this.profile = profile
    this.#service = profile.pluginApi === "2.x" && !!options.service
    if (options.config === false) return
    this.configure(box.model.config(...(options.models ?? [])))
    this.configure(options.config ?? {})
    this.#markApiInstalled(this.folders.config)
  }

  get folders(): Folders {
    return locateFolders(this.profile, this.box.env)
  }

  get configFile(): string {
    return path.join(this.folders.config, this.profile.config.newFile)
  }

  /** Merges settings into the global config file. An array replaces the one that was there. */
  configure(settings: Fields, at: string[] = []): void {
    for (const [key, value] of Object.entries(settings)) {
      if (isRecord(value) && Object.keys(value).length) this.configure(value, [...at, key])
      else {
        const text = this.box.read(this.configFile) ?? "{}\n"
        const edits = modify(text, [...at, key], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } })
        this.box.write({ [this.configFile]: applyEdits(text, edits) })
      }
    }
  }

  /** `ocp install` for this host. It throws when that fails. */
  async install(...specs: string[]): Promise<Outcome> {
    const outcome = await this.box.ocp(["install", ...specs, "--host", this.profile.id])
    if (outcome.code !== 0) throw new Error(`ocp install ${specs.join(" ")} failed:\n${outcome.output}`)
    return outcome
  }

  /** A call to a built-in tool, given in OpenCode 1.x's words and spelled as this host's model must. */
  call(tool: string, args: Fields): Call {
    const described = tool === "bash" && this.profile.capabilities.bashDescriptionRequired
    const full = described ? { description: "Runs a command", ...args } : args
    const names = createToolNames(this.profile)
    return { tool: names.hostName(tool), args: names.hostArgs(tool, full) }
  }

  /** Answers one prompt with `<host> run`. */
  async run(prompt: string, { script, args = [], ...options }: RunOptions = {}): Promise<Run> {
    const { model } = this.box
    if (script) model.script(prompt, script)
    const first = model.requests.length
    const outcome = await this.exec(["run", ...this.serverFlags, ...args, prompt], options)
    const requests = model.requests.slice(first)
    const last = requests.findLast(({ isAgent }) => isAgent) ?? readRequest({ model: "", messages: [] })
    return { ...outcome, ...last, requests }
  }

  /** Any other command of the host. On 2.x, add `serverFlags` to those that talk to a server. */
  async exec(args: string[], options: CommandOptions = {}): Promise<Outcome> {
    const dots = this.profile.paths.projectDirs.map((name) => path.join(this.box.path(options.cwd ?? "."), name))
    const absent = dots.filter((folder) => !existsSync(folder))
    const outcome = await this.box.exec([this.profile.id, ...args], options)
    // MiMo makes its dot directory by itself, and would install there at its next start.
    for (const folder of absent.filter((each) => existsSync(each))) this.#markApiInstalled(folder)
    return outcome
  }

  get serverFlags(): string[] {
    return this.profile.pluginApi === "2.x" && !this.#service ? ["--standalone"] : []
  }

  /** Starts `<host> serve`, and waits until it listens. */
  serve(options?: CommandOptions): Promise<HostServer> {
    return HostServer.start(this.box, this.profile, options)
  }

  /** Starts the TUI on a terminal. MiMo first asks whether to trust the folder. */
  tui(args: string[] = [], options?: CommandOptions): Promise<Command> {
    return this.box.spawn([this.profile.id, ...this.serverFlags, ...args], { ...options, terminal: true })
  }

  /** Starts `auth login` for one provider, on a terminal. */
  login(provider: string): Promise<Command> {
    const target = this.profile.pluginApi === "2.x" ? [provider, ...this.serverFlags] : ["--provider", provider]
    return this.box.spawn([this.profile.id, "auth", "login", ...target], { terminal: true })
  }

  /** The host's log files, joined. */
  log(): string {
    const files = listPaths(path.join(this.folders.data, "log")).filter((file) => file.endsWith(".log"))
    return files.map((file) => readText(file)).join("")
  }

  /** Stops the background service, where this host uses one. */
  async stopService(): Promise<void> {
    if (this.#service) await this.exec(["service", "stop"])
  }

  /** A classic host waits for this install before it loads plugins, and skips it when the lockfile names the package. */
  #markApiInstalled(folder: string): void {
    if (this.profile.pluginApi !== "classic") return
    const dependencies = { [this.profile.nativePlugin]: this.profile.program.version }
    const lock = { lockfileVersion: 3, packages: { "": { dependencies } } }
    writeFiles(folder, { "package-lock.json": lock, "node_modules/.keep": "" })
  }
}
