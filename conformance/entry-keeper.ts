// The runner's hand inside a sandbox. It starts the commands and opens the sockets, which it hands to the runner outside.
// When the runner goes away, so does the keeper, and the kernel then ends every process of the namespace.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process"
import { createSocket } from "node:dgram"
import { once } from "node:events"
import { connect, createServer, type Server, type Socket } from "node:net"
import { attempt } from "../loader/fs/files.ts"
import type { Notice, Order } from "./keeper-protocol.ts"

const children = new Map<number, ChildProcessWithoutNullStreams>()

process.on("message", (order: Order & { id: number }) => {
  obey(order.id, order).catch((error: Error) => tell(order.id, { type: "error", message: error.message }))
})
process.on("disconnect", () => {
  for (const id of children.keys()) kill(id, "SIGKILL")
  process.exit()
})

async function obey(id: number, order: Order): Promise<unknown> {
  switch (order.type) {
    case "listen": {
      const server = createServer().listen(order.port, "127.0.0.1")
      await once(server, "listening")
      return process.send?.({ id, type: "done" }, server as Server, () => server.close())
    }
    case "connect": {
      // Paused, or this process would read a fast reply before the runner has taken the socket over.
      const socket = connect(order.port, "127.0.0.1").pause()
      await once(socket, "connect")
      return process.send?.({ id, type: "done" }, socket as Socket)
    }
    case "resolveNames":
      await resolveEveryNameToLoopback()
      return tell(id, { type: "done" })
    case "spawn":
      return start(id, order)
    case "write":
      return children.get(id)?.stdin.write(order.text)
    case "closeInput":
      return children.get(id)?.stdin.end()
    case "kill":
      return kill(id, order.signal)
  }
}

async function start(id: number, { file, args, cwd, env }: Extract<Order, { type: "spawn" }>): Promise<void> {
  const child = spawn(file, args, { cwd, env, detached: true })
  children.set(id, child)
  child.stdin.on("error", () => {})
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text: string) => tell(id, { type: "output", stream, text }))
  }
  const closed = new Promise((resolve) => child.on("close", resolve))
  const [code, signal] = await once(child, "exit")
  // A daemon that the command left behind may hold its pipes open for ever.
  await Promise.race([closed, new Promise((resolve) => setTimeout(setImmediate, 200, resolve))])
  tell(id, { type: "exit", code, signal })
}

function kill(id: number, signal: NodeJS.Signals): void {
  const pid = children.get(id)?.pid
  // The process group may have ended already.
  if (pid) attempt(() => process.kill(-pid, signal))
}

/** The callback takes the error that comes when the runner has just gone. */
function tell(id: number, notice: Notice): void {
  process.send?.({ id, ...notice }, () => {})
}

/** A DNS server with one answer. It brings programs that take no registry setting, as MiMo, to the sandbox's servers. */
async function resolveEveryNameToLoopback(): Promise<void> {
  const HEADER = 12
  const LOOPBACK_RECORD = [0xc0, HEADER, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 127, 0, 0, 1]
  const server = createSocket("udp4", (query, { port, address }) => {
    const questionEnd = query.indexOf(0, HEADER) + 5
    const wantsIPv4 = query[questionEnd - 4] === 0 && query[questionEnd - 3] === 1
    const header = [0x81, 0x80, 0, 1, 0, Number(wantsIPv4), 0, 0, 0, 0]
    const question = query.subarray(HEADER, questionEnd)
    const answer = [...query.subarray(0, 2), ...header, ...question, ...(wantsIPv4 ? LOOPBACK_RECORD : [])]
    server.send(Buffer.from(answer), port, address)
  })
  await once(server.bind(53, "127.0.0.1"), "listening")
}
