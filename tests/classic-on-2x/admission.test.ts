import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { connect, createServer } from "node:net"
import { expect, onTestFinished, test } from "vitest"
import { askLsof, askProc } from "../../runtime/adapters/classic-on-2x/client/admission.ts"

const ways = [
  ...(process.platform === "linux" ? [["/proc", askProc]] : []),
  ...(spawnSync("lsof", ["-v"]).error ? [] : [["lsof", askLsof]]),
]

test.for(ways)("%s tells the user's other programs from this process and from other users", async ([, ask]) => {
  const server = createServer().listen(0, "127.0.0.1")
  onTestFinished(() => void server.close())
  await once(server, "listening")
  const { port } = server.address()

  async function isAdmitted(dial) {
    const hangUp = dial()
    const [socket] = await once(server, "connection")
    const answer = await ask(socket.remotePort, port).catch(() => false)
    socket.destroy()
    hangUp()
    return answer
  }
  const fromChild = (options) => () => {
    const child = spawn("bash", ["-c", `exec 3<>/dev/tcp/127.0.0.1/${port}; read <&3`], { cwd: "/", ...options })
    return () => child.kill()
  }
  function fromHere() {
    const socket = connect(port, "127.0.0.1")
    return () => socket.destroy()
  }

  expect(await isAdmitted(fromChild())).toBe(true)
  expect(await isAdmitted(fromHere)).toBe(false)
  // Only root can be another user.
  if (process.getuid() === 0) expect(await isAdmitted(fromChild({ uid: 65534 }))).toBe(false)
})
