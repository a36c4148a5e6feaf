// Has the user do what no plugin can, and waits for the events of it. tour.ts plays the user.

import { until } from "./calls.js"
import { scenes } from "./recorder.js"

/** The events that these scenes are there for. */
export const ERRAND_EVENTS = /^(session\.(forked|revert\..*)|pty\..*|form\..*)$/

export async function watchUser(ctx, events) {
  const list = (type) => events.filter((event) => event.type === type).map(({ data }) => data)

  async function ask(errand, type) {
    const before = list(type).length
    await fetch(`${ctx.options.userURL}/?${new URLSearchParams(errand)}`)
    if (type) await until(() => list(type).length > before)
    return list(type).at(-1)
  }

  const { id: sessionID } = await ctx.session.create({ title: "errands" })
  scenes.set(sessionID, "errands")
  const { id } = await ctx.session.prompt({ sessionID, text: "scene errands" })
  for (const [at, action] of ["answer", "dismiss"].entries()) {
    await until(() => list("form.created")[at])
    await ask({ action, sessionID, id: list("form.created")[at]?.form.id })
  }
  await ctx.session.wait({ sessionID })
  await ask({ action: "revert", sessionID, id }, "session.revert.staged")
  await ask({ action: "unrevert", sessionID }, "session.revert.cleared")
  await ask({ action: "fork", sessionID })

  const terminal = await ask({ action: "open terminal" }, "pty.created")
  await ask({ action: "rename terminal", id: terminal?.info.id }, "pty.updated")
  await ask({ action: "close terminal", id: terminal?.info.id }, "pty.deleted")
  await ask({ action: "open brief terminal" }, "pty.exited")
}
