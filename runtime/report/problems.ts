/** What the user can do. `ocp doctor` turns it into a command for the host and the plugin at hand. */
export type Fix = "switch-off" | "set-up" | "edit-config"

export interface ProblemKind {
  /** An error is a broken plugin. A note counts against nothing, and has no fix. */
  severity: "error" | "warning" | "note"
  /** What the code means. The message of each problem adds the particulars. */
  text: string
  fix?: Fix
}

const error = (text: string, fix: Fix = "switch-off"): ProblemKind => ({ severity: "error", text, fix })
const warning = (text: string, fix: Fix = "switch-off"): ProblemKind => ({ severity: "warning", text, fix })
const note = (text: string): ProblemKind => ({ severity: "note", text })

/** What the runtime reports, by the part of the code before any colon. */
const PROBLEMS = {
  // Loading
  "load-failed": error("The plugin did not load."),
  "export-failed": warning("One of the plugin's exported functions threw at start."),
  "engine-mismatch": warning("The plugin asks for another major version of OpenCode."),
  "no-hooks": warning("The plugin has hooks in one project and none in another."),
  "bad-option": error("One of OCP's options for the plugin cannot be followed.", "edit-config"),
  half: note("The package has a classic half and a 2.x half, and one of them runs."),
  "left-to-host": note("The host runs the plugin without OCP."),
  "terminal-stale": warning("The plugin has kept the pane of the terminal that started the background service."),
  "dispose-failed": note("The plugin threw as it cleaned up."),

  // OCP's own plugin
  "resident-fault": error("OCP's own plugin failed.", "set-up"),
  "not-adapted": error("A plugin could not be adapted, so its guards may not hold.", "set-up"),
  "listed-early": warning("A plugin was started before OCP's own.", "set-up"),
  "brought-folder-gone": warning("A folder that `--from` brought is gone.", "set-up"),
  "one-auth": warning("Too many plugins that the host skips have an auth hook."),
  "one-provider": warning("Too many plugins that the host skips have a provider hook."),
  "no-host": warning("OCP does not recognise the program that it runs in.", "set-up"),
  "patch-failed": warning(
    "A patch of the process that OCP relies on does not work on this release of the host.",
    "set-up",
  ),

  // Hooks and tools
  "hook-unsupported": warning("The host never calls one of the plugin's hooks."),
  differs: note("The plugin's code names something that this host shows in another way."),
  "hook-off": warning("A hook is off until an option switches it on.", "edit-config"),
  "hook-partial": note("The host calls a hook in only some of the cases."),
  "bridge-fault": warning("OCP could not pass one of the plugin's changes to the host."),
  absent: warning("The plugin uses a part of the 2.x API that the host lacks."),
  late: warning("The plugin registered something after the host stopped taking it."),
  "edit-dropped": warning("A change to a tool call was dropped."),
  "todos-not-editable": warning("A change to a to-do list was dropped."),
  "parameters-kept": warning("A change to a tool's parameters was dropped."),
  "tool-displaced": note("One of the plugin's tools replaces a built-in tool."),
  "name-reserved": note("The host knows one of the plugin's commands, tools or agents under another name."),
  "tool-unsupported": warning("One of the plugin's tools is off."),
  "tool-update": warning("The plugin cannot replace a built-in tool's code or input."),
  "tool-renamed": warning("The plugin cannot send a call to another tool."),
  "after-error-threw": note("A hook threw while it was shown a failed call."),
  "shell-rewritten": warning("The plugin cannot rewrite a shell command at that point."),
  "shell-timeout": note("A change to a command's timeout has no effect."),

  // Prompts and requests
  "prompt-refused": warning("A prompt was refused because its session was busy."),
  "prompt-failed": warning("A turn that the plugin started failed."),
  "prompt-attaches": warning("A file or skill that the plugin attaches is not read."),
  "history-file": warning("A file added to the history does not reach the model."),
  "context-adds-tool": warning("The plugin cannot add a tool for one request."),
  "request-base-url": warning("The plugin cannot send one request to another address."),
  "agent-headers": warning("An agent's request headers are not sent."),

  // Events and the client
  "event-failed": note("The plugin's event hook threw."),
  "event-dropped": note("An event could not be translated."),
  "events-failed": warning("The plugin does not get all its events."),
  "events-dropped": warning("The plugin has stopped reading its events."),
  "events-unsupported": warning("The plugin waits for an event that the host never sends."),
  "client-route": warning("The plugin called a server route that the host lacks."),
  "workspace-unsupported": warning("The host takes no workspace adapters."),
  "list-in-setup": note("A list is empty while the plugin is being set up."),

  // Config
  "transform-failed": warning("One of the plugin's changes to the config failed."),
  reload: warning("A change to the config came after the host had read it."),
  "path-refused": warning("The host refuses a path that the plugin adds."),
  "skill-update": warning("The plugin cannot edit one of the host's skills."),
  "config-unsupported": warning("The host has no such setting."),
  "permission-rule": warning("One of the plugin's permission rules cannot hold as written."),
  "catalog-absent": warning("The plugin sees only a part of the model catalog."),

  // Providers and logins
  "provider-redirect": warning("A provider file runs without translation."),
  "provider-adoption": warning("A model call was passed on without translation."),
  "provider-package": warning("The host cannot use a provider's package."),
  "login-unsupported": warning("The host has no such way to log in."),
  "login-limit": warning("The host cannot take all of the plugin's logins."),
  "login-failed": warning("A login failed."),
  "login-status": warning("The plugin reports trouble with a login."),
  "token-unsaved": warning("A renewed token could not be saved."),
  "second-loader": warning("The plugin's setup failed in the host's second loader."),
  "promise-v2-trial": warning("One of the plugin's hooks failed on a model, which runs without them."),
  "promise-v2-slow-setup": warning("The host did not wait for the plugin's setup."),
  "promise-v2-skipped": warning("A model runs without one of the plugin's hooks."),
  "promise-v2-no-model": warning("The plugin's hooks apply to no model."),
  "promise-v2-built-in": warning("The plugin's hooks do not reach a built-in provider."),
  "promise-v2-model": warning("The plugin could not provide a model."),
  "promise-v2-left-to-host": note("The host runs the plugin's setup a second time."),
}

/** A name from the table, and after a colon what it concerns, as in `hook-off:permission.ask`. */
export type ProblemCode = keyof typeof PROBLEMS | `${keyof typeof PROBLEMS}:${string}`

/** Splits a code. One from another build of OCP may have no `kind`. */
export function readCode(code: string): { name: string; subject: string; kind?: ProblemKind } {
  const [name = "", ...rest] = code.split(":")
  return {
    name,
    subject: rest.join(":"),
    kind: Object.hasOwn(PROBLEMS, name) ? PROBLEMS[name as keyof typeof PROBLEMS] : undefined,
  }
}
