// Who may use the socket at `serverUrl`. A classic server takes anyone, but this one must be no way past the password
// of OpenCode 2.x.

import { execFile } from "node:child_process"
import { createHash, timingSafeEqual } from "node:crypto"
import { readdirSync, readFileSync, readlinkSync } from "node:fs"
import { endianness } from "node:os"
import { promisify } from "node:util"
import { attempt } from "es-toolkit"
import { locateServer, toAuthorization } from "../../../opencode2/server.ts"
import { swallow } from "../../../report/trace.ts"

export interface Listener {
  port: number
  requestIP(request: Request): { address: string; port: number } | null
}

const ESTABLISHED = "01"

/**
 * Whoever has the host's password, and the user's other programs, which could read that password. A browser is not one
 * of them. Nor is the host's own process, which fetches whatever address the model names.
 */
export async function isAdmitted(request: Request, listener: Listener): Promise<boolean> {
  if (hasPassword(request)) return true
  const peer = listener.requestIP(request)
  if (peer?.address !== "127.0.0.1" || isFromPage(request.headers, listener.port)) return false
  const ask = process.platform === "linux" ? askProc : askLsof
  return (await ask(peer.port, listener.port).catch(swallow("finding who calls serverUrl"))) ?? false
}

function hasPassword({ headers }: Request): boolean {
  const [given, server] = [headers.get("authorization"), locateServer()]
  const digest = (value: string): Buffer => createHash("sha256").update(value).digest()
  return !!given && !!server && timingSafeEqual(digest(given), digest(toAuthorization(server)))
}

/** A page cannot keep its browser from sending these headers. Another `Host` is a name that was pointed at loopback. */
function isFromPage(headers: Headers, port: number): boolean {
  const isOwnName = [`127.0.0.1:${port}`, `localhost:${port}`].includes(headers.get("host") ?? "")
  return !isOwnName || headers.has("origin") || headers.has("sec-fetch-site")
}

/** Whether another process of this user has the connection between these two ports of loopback. */
export async function askProc(from: number, to: number): Promise<boolean> {
  // Read first: a socket that is still open afterwards is in this list, if it is the host's.
  const own = readdirSync("/proc/self/fd").map((fd) => attempt(() => readlinkSync(`/proc/self/fd/${fd}`))[1])
  const loopback = endianness() === "LE" ? "0100007F" : "7F000001"
  const toAddress = (port: number): string => `${loopback}:${port.toString(16).toUpperCase().padStart(4, "0")}`
  const rows = readFileSync("/proc/self/net/tcp", "utf8").split("\n")
  return rows.some((row) => {
    const [, local, remote, state, , , , uid, , inode] = row.trim().split(/\s+/)
    if (local !== toAddress(from) || remote !== toAddress(to)) return false
    // A socket that its program has closed is listed as root's, with no inode.
    const isOpen = state === ESTABLISHED && inode !== "0"
    return isOpen && Number(uid) === process.getuid?.() && !own.includes(`socket:[${inode}]`)
  })
}

/** The same where there is no /proc, as on macOS. */
export async function askLsof(from: number, to: number): Promise<boolean> {
  if (!process.getuid) return false
  const filters = ["-a", "-u", String(process.getuid()), `-iTCP@127.0.0.1:${from}`]
  const env = { PATH: "/usr/sbin:/usr/bin:/usr/local/sbin:/usr/local/bin" }
  const { stdout } = await promisify(execFile)("lsof", ["-nPw", "-Fpn", ...filters], { env })
  const holders = stdout
    .split(/^p/m)
    .filter((files) => files.includes(`\nn127.0.0.1:${from}->127.0.0.1:${to}\n`))
    .map((files) => Number.parseInt(files, 10))
  return holders.length > 0 && !holders.includes(process.pid)
}
