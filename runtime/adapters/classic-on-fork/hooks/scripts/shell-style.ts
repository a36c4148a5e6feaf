// Host: MiMo Code 0.1.15 (`operations` in its profile)
// Behaviour: With `tool.invocation_style: "shell"`, the tools for subagents and child sessions take a script, which is
// parsed after the hooks.
// To see it without OCP: set that option, and log the arguments of `actor` in `tool.execute.before`. They hold a script
// and no operation.

import type { CallHook, CallHooks, CallInput } from "../../../../guards/call-hooks.ts"
import { CLASSIC_TOOLS, createToolNames } from "../../../../tools/names.ts"
import { type Fields, fields, isRecord, parseRecord } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { parseCommands, printCommands } from "./shell-words.ts"

/** The words of a command that starts a subagent, after `actor run`, beside its flags. */
const POSITIONAL = ["subagent_type", "description", "prompt"]
const FLAG = /^--(model|task|timeout|command|output-schema)(=|$)/
/** Those of `session create`, whose other words make up the task. */
const SESSION_FLAG = /^--(mode|model|title|dir|topic)(=|$)/

interface Command {
  operation: Fields
  /** The command's words for an operation that a hook may have edited. */
  words(operation: Fields): string[]
}

/** Hooks see each command as a call. The host gets the script printed anew, so that it cannot read anything else into it. */
export function withShellStyle({ before, after }: CallHooks, { plugin: { host }, names }: AdapterContext): CallHooks {
  const { envelope = "", spawn = [], sessionTool } = host.operations ?? {}
  const tool = createToolNames(host).hostName(CLASSIC_TOOLS.subagent)
  const takesScript = (input: CallInput, args: unknown): args is Fields =>
    (input.tool === tool || input.tool === sessionTool) && !names.pluginTools.has(input.tool) && isRecord(args)
  const toInput = (input: CallInput, at: number): CallInput =>
    at ? { ...input, callID: `${input.callID}:${at + 1}` } : input

  function listCommands(input: CallInput, script: string): Command[] {
    const isSession = input.tool === sessionTool
    // The host forgives a model that writes `\n` for a line break.
    for (const text of [script, script.replaceAll("\\n", "\n").replaceAll("\\t", "\t")]) {
      const commands = parseCommands(text)?.map((words) =>
        isSession ? toSessionCommand(words) : toCommand(words, spawn),
      )
      if (commands?.every((command) => command !== undefined)) return commands
    }
    if (isSession) throw new Error("The script was not run: a quote is left open.")
    const usage = `${tool} ${spawn.join("|")} <subagent_type> "<description>" "<prompt>"`
    throw new Error(`The script was not run: a quote is left open, or a command is not of the form ${usage}.`)
  }

  async function runBefore(hook: CallHook, input: CallInput, output: Fields): Promise<unknown> {
    const { args } = output
    if (!takesScript(input, args)) return hook(input, output)
    if (!hasScript(args)) {
      // The host also takes the operation as JSON text, and then ignores the other keys.
      const operation = typeof args[envelope] === "string" && parseRecord(args[envelope])
      if (operation) output.args = { [envelope]: operation }
      return hook(input, output)
    }
    const lines: string[][] = []
    for (const [at, { operation, words }] of listCommands(input, args.script).entries()) {
      const shown: Fields = { args: { [envelope]: operation } }
      await hook(toInput(input, at), shown)
      const { args: edited, ...rest } = shown
      Object.assign(output, rest)
      lines.push(words(fields(fields(edited)[envelope])))
    }
    output.args = { script: printCommands(lines) }
    return undefined
  }

  async function runAfter(hook: CallHook, input: CallInput, output: Fields): Promise<unknown> {
    const { args } = input
    if (!takesScript(input, args) || !hasScript(args)) return hook(input, output)
    for (const [at, { operation }] of listCommands(input, args.script).entries()) {
      await hook({ ...toInput(input, at), args: { [envelope]: operation } }, output)
    }
    return undefined
  }

  return {
    before: before && ((input, output) => runBefore(before, input, output)),
    after: after && ((input, output) => runAfter(after, input, output)),
  }
}

function hasScript(args: Fields): args is { script: string } {
  return typeof args.script === "string" && args.script.trim() !== ""
}

function toCommand(words: string[], spawn: string[]): Command | undefined {
  const [tool = "", action = "", ...rest] = words
  if (!spawn.includes(action)) return { operation: { action, actor_id: rest[0], words: rest }, words: () => words }
  const { values, flags } = splitFlags(rest, FLAG)
  if (values.length !== POSITIONAL.length) return undefined
  return {
    operation: { action, ...Object.fromEntries(POSITIONAL.map((key, at) => [key, values[at]])) },
    words: (operation) => [
      tool,
      action,
      ...POSITIONAL.map((key) => String(operation[key] ?? "")),
      ...printFlags(flags),
    ],
  }
}

function toSessionCommand(words: string[]): Command {
  const [tool = "", action = "", ...rest] = words
  if (action !== "create") return { operation: { action, words: rest }, words: () => words }
  const { values, flags } = splitFlags(rest, SESSION_FLAG)
  const task = values.filter((word) => word !== "--isolate").join(" ")
  return {
    operation: { action, task, ...Object.fromEntries(flags), ...(values.includes("--isolate") && { isolate: true }) },
    words: ({ action: _action, task, ...edited }) => [
      tool,
      action,
      String(task),
      ...printFlags(Object.entries(edited)),
    ],
  }
}

/** A flag's value follows an equals sign, or is the next word. */
function splitFlags(words: string[], pattern: RegExp): { values: string[]; flags: [string, string][] } {
  const values: string[] = []
  const flags: [string, string][] = []
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as string
    const [start, name, equals] = pattern.exec(word) ?? []
    if (name) flags.push([name, equals ? word.slice(start?.length) : (words[++at] ?? "")])
    else values.push(word)
  }
  return { values, flags }
}

function printFlags(flags: [string, unknown][]): string[] {
  return flags.flatMap(([name, value]) =>
    value === true ? `--${name}` : typeof value === "string" ? `--${name}=${value}` : [],
  )
}
