import path from "node:path"
import { fields } from "../../plain.ts"
import { currentProject, inheritedScope, type Project } from "../workplace.ts"
import { pathsAt, rewriteArguments, withCwd, wrap } from "./tools.ts"

interface Shell {
  (...args: unknown[]): { cwd(folder: string): unknown }
  Shell: { new (): Shell; prototype: object }
  ShellPromise: { prototype: object }
}

declare const Bun: { $: Shell }

/** A child starts in the one folder of the OpenCode 2.x service, so a plugin's `git commit` would go astray. */
export function patchCommands(): void {
  // Every form of `node:child_process` ends in one of these two.
  for (const name of ["spawn", "spawnSync"]) {
    rewriteArguments(Bun, name, ([first, options]) =>
      Array.isArray(first) ? [first, spawnOptions(options)] : [spawnOptions(first)],
    )
  }
  rewriteArguments(Bun, "which", ([command, options]) => [
    command,
    /[\\/]/.test(`${command}`) ? withCwd(options) : options,
  ])
  patchShell()
}

/** `PWD` is on the prototype of `process.env`, so a copy of the environment has it put back, the host's copies too. */
function spawnOptions(given: unknown): unknown {
  const options = withCwd(given)
  const { cwd, env } = fields(options)
  const isPlugin = options !== given || inheritedScope()
  const PWD = isPlugin && typeof cwd === "string" ? path.resolve(cwd) : process.env.PWD
  const variables = fields(env ?? (isPlugin && process.env))
  return PWD && variables.PATH ? { ...fields(options), env: { PWD, ...variables } } : options
}

/** `Bun.$` has settings, such as `$.cwd()` and `$.nothrow()`, so on OpenCode 2.x each project gets a shell behind it. */
function patchShell(): void {
  const { $ } = Bun
  for (const { prototype } of [$.Shell, $.ShellPromise]) rewriteArguments(prototype, "cwd", pathsAt(0))

  const HAS_CWD = Symbol("has a folder of its own")
  wrap($.Shell.prototype, "cwd", {
    apply(original, shell, args) {
      shell[HAS_CWD] = args[0] !== undefined
      return Reflect.apply(original, shell, args)
    },
  })
  const Shell = new Proxy($.Shell, {
    construct: (original, args, target) =>
      new Proxy(Reflect.construct(original, args, target) as Shell, {
        apply(shell, _self, words) {
          const cwd = !(HAS_CWD in shell && shell[HAS_CWD]) && currentProject()?.cwd
          return cwd ? shell(...words).cwd(cwd) : shell(...words)
        },
      }),
  })

  const shells = new WeakMap<Project, Shell>()
  function currentShell(): Shell {
    const project = currentProject()
    if (project && !shells.has(project)) shells.set(project, new Shell())
    return (project && shells.get(project)) ?? $
  }
  const settings = ["cwd", "env", "nothrow", "throws"].map((name) => [
    name,
    { value: (...args: unknown[]) => Reflect.get(currentShell(), name).apply(currentShell(), args) },
  ])
  const members = { ...Object.getOwnPropertyDescriptors($), ...Object.fromEntries(settings), Shell: { value: Shell } }
  const front = Object.defineProperties((...words: unknown[]) => currentShell()(...words), members)
  Bun.$ = Object.setPrototypeOf(front, $.Shell.prototype)
}
