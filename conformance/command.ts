import { setTimeout as sleep } from "node:timers/promises"
import { stripVTControlCharacters } from "node:util"
import { quote } from "../loader/doctor/fixes.ts"
import type { Env } from "../profiles/folders.ts"
import type { Order } from "./keeper-protocol.ts"
import type { Keeper } from "./namespace.ts"

const TIMEOUT_MS = 120_000

export interface CommandOptions {
  /** Relative to the project. */
  cwd?: string
  /** Added to the sandbox's; `undefined` removes a variable. */
  env?: Env
  /** Runs the command on a terminal, of 160 columns and 50 rows. */
  terminal?: boolean
  input?: string
  /** Milliseconds after which the command is ended and the call fails. */
  timeout?: number
}

export interface Outcome {
  code: number | null
  signal: NodeJS.Signals | null
  stdout: string
  stderr: string
  /** Both streams as they came, without escape sequences. */
  output: string
}

/** A process inside a sandbox. */
export class Command {
  readonly done: Promise<Outcome>
  readonly #title: string
  readonly #text = { stdout: "", stderr: "", both: "" }
  #send: (order: Order) => void = () => {}
  #ended = false

  constructor(keeper: Keeper, order: Extract<Order, { type: "spawn" }>) {
    this.#title = [order.file, ...order.args].join(" ")
    this.done = new Promise((resolve, reject) => {
      this.#send = keeper.open(order, (notice) => {
        if (notice.type === "output") {
          this.#text[notice.stream] += notice.text
          this.#text.both += notice.text
          return
        }
        this.#ended = true
        const { stdout, stderr } = this.#text
        if (notice.type === "error") reject(new Error(`${this.#title}: ${notice.message}`))
        if (notice.type === "exit")
          resolve({ code: notice.code, signal: notice.signal, stdout, stderr, output: this.output })
      })
    })
    // A server is often left running until the sandbox closes.
    this.done.catch(() => {})
  }

  get output(): string {
    return stripVTControlCharacters(this.#text.both)
  }

  /** Writes to the standard input, or types on the terminal, where Enter is "\r". */
  write(text: string): void {
    this.#send({ type: "write", text })
  }

  /** Waits until the output shows something. Text is compared without white space, which a TUI draws as cursor moves. */
  async waitFor(wanted: string | RegExp, timeout = TIMEOUT_MS): Promise<string> {
    const squeeze = (text: string): string => text.replace(/\s+/g, "")
    const find = (): string | false | undefined =>
      typeof wanted === "string"
        ? squeeze(this.output).includes(squeeze(wanted)) && wanted
        : wanted.exec(this.output)?.[0]
    await until(() => this.#ended || find(), timeout).catch(() => {})
    return find() || this.#fail(`never showed ${wanted}`)
  }

  /** Closes the input and waits for the end. */
  async finish(timeout = TIMEOUT_MS): Promise<Outcome> {
    this.#send({ type: "closeInput" })
    const late = sleep(timeout, undefined, { ref: false })
    const outcome = await Promise.race([this.done, late])
    if (outcome) return outcome
    await this.kill("SIGKILL")
    return this.#fail(`did not end in ${timeout / 1000} s`)
  }

  /** Signals the command's process group. */
  kill(signal: NodeJS.Signals = "SIGTERM"): Promise<Outcome> {
    this.#send({ type: "kill", signal })
    return this.done
  }

  #fail(what: string): never {
    throw new Error(`${this.#title} ${what}. Its output ended:\n${this.output.slice(-2000)}`)
  }
}

/** Polls until `check` gives something truthy, and returns that. */
export async function until<T>(check: () => T | Promise<T>, timeout = TIMEOUT_MS): Promise<NonNullable<T>> {
  for (const end = Date.now() + timeout; Date.now() < end; await sleep(25)) {
    const value = await check()
    if (value) return value
  }
  throw new Error(`Waited ${timeout / 1000} s in vain for ${check}`)
}

/** The command line that runs a program on a pseudo-terminal, by util-linux's `script`. */
export function onTerminal(command: string[]): string[] {
  return ["script", "-qefc", `stty cols 160 rows 50; exec ${command.map(quote).join(" ")}`, "/dev/null"]
}
