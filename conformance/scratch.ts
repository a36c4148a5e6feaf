import { existsSync, mkdirSync, rmSync } from "node:fs"
import path from "node:path"
import { readText, replaceWithLink } from "../loader/fs/files.ts"
import type { Env } from "../profiles/folders.ts"
import { supportedHosts } from "../profiles/index.ts"
import { Command, type CommandOptions, type Outcome, onTerminal } from "./command.ts"
import { type Files, writeFiles } from "./files.ts"
import { Model } from "./model.ts"
import { Keeper, SYSTEM_PATH } from "./namespace.ts"
import { Network } from "./network.ts"
import { builtFile } from "./places.ts"
import { pinnedProgram } from "./programs.ts"
import { Registry } from "./registry.ts"

/** A scratch home and project, a registry and a scripted model, with nothing else on the network. */
export class Scratch {
  readonly root: string
  readonly home: string
  readonly project: string
  /** Whether the sandbox is cut off from the network. */
  readonly sealed: boolean
  /** The whole environment of its commands. Nothing is inherited. */
  readonly env: Env
  readonly registry = new Registry()
  readonly model = new Model()
  readonly network: Network
  readonly #keeper: Keeper

  protected constructor(root: string, sealed: boolean) {
    this.root = root
    this.sealed = sealed
    this.home = path.join(root, "home")
    this.project = path.join(root, "project")
    this.env = createEnvironment(root)
    for (const folder of ["home", "project", "bin", "tmp"]) mkdirSync(path.join(root, folder))
    this.link("node", process.execPath)
    this.#keeper = new Keeper(root, sealed)
    process.on("exit", this.#discard)
    this.network = new Network(this.#keeper)
  }

  protected async listen(): Promise<void> {
    const { registry, model, network, env, sealed } = this
    const answerAsRegistry = registry.answer.bind(registry)
    // Fixed ports, which a namespace allows, let a lockfile move from one sandbox to another.
    registry.url = `${await network.listen(answerAsRegistry, sealed ? 4873 : 0)}/`
    model.url = `${await network.listen(model.answer.bind(model), sealed ? 4874 : 0)}/v1`
    this.write({ "~/.npmrc": `registry=${registry.url}\n` })
    env.YARN_NPM_REGISTRY_SERVER = registry.url
    if (!sealed) return
    env.NODE_EXTRA_CA_CERTS = await network.answerEveryName(this.root, (r) => registry.claims(r) && answerAsRegistry)
  }

  /** An absolute path. A relative one is taken from the project, and `~/` is the scratch home. */
  path(file: string): string {
    return file.startsWith("~/") ? path.join(this.home, file.slice(2)) : path.resolve(this.project, file)
  }

  write(files: Files): void {
    for (const [file, content] of Object.entries(files)) writeFiles("/", { [this.path(file)]: content })
  }

  /** Undefined for a file that does not exist. */
  read(file: string): string | undefined {
    return readText(this.path(file))
  }

  /** Puts a program on the sandbox's PATH. */
  link(name: string, file: string): void {
    replaceWithLink(path.join(this.root, "bin", name), file)
  }

  /** Puts pinned programs on the PATH: hosts by id, and package managers. A command that is run needs no such call. */
  async provide(...names: string[]): Promise<void> {
    for (const name of names) {
      const file = await pinnedProgram(name)
      if (file && !existsSync(path.join(this.root, "bin", name))) this.link(name, file)
    }
  }

  /** Runs this build's `ocp`. */
  ocp(args: string[], options?: CommandOptions): Promise<Outcome> {
    return this.exec([process.execPath, builtFile("cli.cjs"), ...args], options)
  }

  /** Runs a command to its end. A non-zero exit is an outcome like any other. */
  async exec(command: string[], options: CommandOptions = {}): Promise<Outcome> {
    return (await this.spawn(command, options)).finish(options.timeout)
  }

  async spawn(command: string[], options: CommandOptions = {}): Promise<Command> {
    await this.provide(...command.slice(0, 1))
    const [file = "", ...args] = options.terminal ? onTerminal(command) : command
    const cwd = this.path(options.cwd ?? ".")
    const env = { ...this.env, PWD: cwd, ...options.env }
    const started = new Command(this.#keeper, { type: "spawn", file, args, cwd, env })
    if (options.input) started.write(options.input)
    return started
  }

  /** Ends every process of the sandbox and deletes its folder, unless `OCP_KEEP_SANDBOX` is set. */
  async close(): Promise<void> {
    await this.#keeper.close()
    this.network.close()
    this.#discard()
  }

  readonly #discard = (): void => {
    process.off("exit", this.#discard)
    if (process.env.OCP_KEEP_SANDBOX) process.stderr.write(`Kept ${this.root}\n`)
    else rmSync(this.root, { recursive: true, force: true, maxRetries: 5 })
  }
}

function createEnvironment(root: string): Env {
  const features = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "SHARE"]
  const switches = supportedHosts.flatMap(({ envPrefix }) => features.map((name) => `${envPrefix}_DISABLE_${name}`))
  return {
    ...Object.fromEntries(switches.map((name) => [name, "1"])),
    ...Object.fromEntries(supportedHosts.flatMap(({ program }) => Object.entries(program.offlineEnv ?? {}))),
    HOME: path.join(root, "home"),
    TMPDIR: path.join(root, "tmp"),
    PATH: `${path.join(root, "bin")}:${SYSTEM_PATH}`,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_update_notifier: "false",
    YARN_UNSAFE_HTTP_WHITELIST: "127.0.0.1",
    YARN_ENABLE_TELEMETRY: "0",
  }
}
