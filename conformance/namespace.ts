import { type ChildProcess, spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import path from "node:path"
import { OcpError } from "../profiles/error.ts"
import { writeFiles } from "./files.ts"
import type { Notice, Order } from "./keeper-protocol.ts"
import { builtFile } from "./places.ts"

export const SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"

/** Mounted over their namesakes in /etc, inside the namespace only, so that every name is asked of the keeper. */
const NAME_FILES = {
  hosts: "127.0.0.1 localhost\n",
  "resolv.conf": "nameserver 127.0.0.1\n",
  "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
}
/** The shell stays as process 1, because it reaps orphans and Node does not. */
const PREPARE = `ip link set lo up
for file in "$0"/*; do if [ -e "/etc/\${file##*/}" ]; then mount --bind "$file" "/etc/\${file##*/}"; fi; done
"$@" || exit`

type Listener = (notice: Notice, handle: unknown) => void

/** The runner's end of a keeper process, which lives in a loopback-only namespace where the platform has one. */
export class Keeper {
  readonly #process: ChildProcess
  readonly #listeners = new Map<number, Listener>()
  readonly #ended: Promise<unknown>

  constructor(folder: string, sealed: boolean) {
    const keeper = [process.execPath, builtFile("conformance/keeper.js")]
    const etc = path.join(folder, "etc")
    writeFiles(etc, NAME_FILES)
    const [file = "", ...args] = sealed
      ? ["unshare", ...listUnshareFlags(), "sh", "-ec", PREPARE, etc, ...keeper]
      : keeper
    this.#process = spawn(file, args, { env: { PATH: SYSTEM_PATH }, stdio: ["ignore", "ignore", "inherit", "ipc"] })
    this.#process.on("message", (notice: Notice & { id: number }, handle) => {
      this.#listeners.get(notice.id)?.(notice, handle)
    })
    this.#ended = once(this.#process, "exit").then(() => {
      for (const listener of this.#listeners.values()) listener({ type: "error", message: "The sandbox is closed." }, 0)
    })
  }

  /** Sends an order and returns the function that sends its follow-ups. */
  open(order: Order, listener: Listener): (next: Order) => void {
    const id = this.#listeners.size
    const send = (next: Order): void => {
      this.#process.send({ id, ...next }, (error) => error && listener({ type: "error", message: error.message }, 0))
    }
    this.#listeners.set(id, listener)
    send(order)
    return send
  }

  ask<Handle>(order: Order): Promise<Handle> {
    return new Promise((resolve, reject) => {
      this.open(order, (notice, handle) =>
        notice.type === "error" ? reject(new Error(notice.message)) : resolve(handle as Handle),
      )
    })
  }

  async close(): Promise<void> {
    if (this.#process.connected) this.#process.disconnect()
    await this.#ended
  }
}

let obstacle: string | false | undefined

/** Why this machine cannot cut a sandbox off from the network; false when it can. */
export function whyNotSealed(): string | false {
  if (process.platform !== "linux") return "network namespaces exist only on Linux"
  if (obstacle === undefined) {
    const args = [...listUnshareFlags(), "ip", "link", "set", "lo", "up"]
    const trial = spawnSync("unshare", args, { env: { PATH: SYSTEM_PATH }, encoding: "utf8" })
    obstacle = trial.status !== 0 && (trial.error?.message ?? trial.stderr.trim())
  }
  return obstacle
}

export function requireSeal(): void {
  const reason = whyNotSealed()
  if (!reason) return
  throw new OcpError(
    "OCP_NO_ISOLATION",
    `This machine cannot cut a plugin off from the network (${reason}), so only OCP's own fixtures run here.`,
    "Use Linux with util-linux and iproute2, as root or with user namespaces allowed.",
  )
}

function listUnshareFlags(): string[] {
  const asRoot = process.getuid?.() === 0 ? [] : ["--user", "--map-root-user"]
  return [...asRoot, "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
}
