import type { ChildProcess, SpawnOptions } from "node:child_process"
import { Transform } from "node:stream"
import spawn from "cross-spawn"
import { detectRunning, programName } from "../../../../profiles/detect.ts"

/** The build gives this to the stock SDK in place of `cross-spawn`, so that it starts the running host and not `opencode`. */
export default function launch(command: string, args: string[], options: SpawnOptions): ChildProcess {
  const host = detectRunning().profile
  if (host.pluginApi === "none" || host.program.names.includes(command)) return spawn(command, args, options)

  const program = host.program.names.includes(programName(process.execPath)) ? process.execPath : host.program.names[0]
  const env = { ...options.env, [`${host.envPrefix}_CONFIG_CONTENT`]: options.env?.OPENCODE_CONFIG_CONTENT }
  const child = spawn(program ?? command, args, { ...options, env })
  const greeting = new Transform({
    transform: (chunk, _encoding, done) => done(null, String(chunk).replace(/^\w+(?= server listening)/m, command)),
  })
  child.stdout &&= child.stdout.pipe(greeting)
  return child
}
