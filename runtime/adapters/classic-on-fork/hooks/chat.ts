import type { Hooks } from "@opencode-ai/plugin"
import { titledSession } from "../../../redaction/model-requests.ts"
import { requestCheckHooks } from "../../../redaction/self-check.ts"
import { overwrite, refill } from "../../../util/in-place.ts"
import type { Fields } from "../../../util/plain.ts"
import { type AdapterContext, type Hook, type HookTable, TRANSFORM } from "../context.ts"
import { structuredContentHooks } from "../workarounds/results.ts"
import { sideRequestHooks } from "../workarounds/side-requests.ts"
import { systemHooks } from "../workarounds/system.ts"
import { titleHooks } from "../workarounds/title-hooks.ts"

/** Hooks whose input names an agent or holds a message. */
const READERS = ["chat.message", "chat.params", "chat.headers", "experimental.compaction.autocontinue"]
/** Hooks whose output holds a message or its parts. */
const WRITERS = ["chat.message", "command.execute.before"]

/** Translates the hooks that edit a conversation, and extends them to all that the host sends a model. */
export function adaptChatHooks(hooks: Hooks & HookTable, adapter: AdapterContext): void {
  const { quirks } = adapter.plugin.host
  const { translatesTools, translatesAgents } = adapter.names
  if (translatesTools || translatesAgents) Object.assign(hooks, translatedHooks(hooks, adapter))
  // The bridge for 2.x plugins has its own ways to the title.
  if (adapter.plugin.dialect === "classic") {
    if (quirks.titleSkipsHooks) Object.assign(hooks, titleHooks({ ...hooks }, adapter))
    if (quirks.titleHasOwnSessionID) Object.assign(hooks, titledSessionHooks(hooks))
  }
  if (quirks.cachesSystemPrompt) Object.assign(hooks, systemHooks(hooks, adapter))
  if (quirks.sideRequestsSkipTransform) Object.assign(hooks, sideRequestHooks({ ...hooks }, adapter))
  if (quirks.showsStructuredContent) Object.assign(hooks, structuredContentHooks(hooks))
  Object.assign(hooks, requestCheckHooks(hooks, adapter.plugin))
}

/** Kilo asks for a title under a session id of its own making, which no client call knows. */
function titledSessionHooks(hooks: HookTable): HookTable {
  const adapted: HookTable = {}
  for (const name of ["chat.params", "chat.headers", "experimental.chat.system.transform"]) {
    const hook = hooks[name]
    if (!hook) continue
    adapted[name] = (input, output) => {
      const sessionID = input.sessionID && titledSession(input.sessionID)
      return hook(sessionID === input.sessionID ? input : { ...input, sessionID }, output)
    }
  }
  return adapted
}

/** Translates the config and the messages that hooks are given, and what they leave there. */
function translatedHooks(hooks: HookTable, adapter: AdapterContext): HookTable {
  const adapted: HookTable = {}
  for (const name of new Set([...READERS, ...WRITERS])) {
    const hook = hooks[name]
    if (hook) adapted[name] = messageHook(hook, adapter, WRITERS.includes(name))
  }
  const { config, [TRANSFORM]: transform } = hooks
  if (config) adapted.config = configHook(config, adapter)
  if (transform) adapted[TRANSFORM] = historyHook(transform, adapter)
  return adapted
}

function messageHook(hook: Hook, { shapes }: AdapterContext, writes: boolean): Hook {
  return async (input, output) => {
    const views = (writes ? [input, output] : [input]).map((value) => shapes.message()(value))
    try {
      return await hook(views[0]?.shown as Fields, (views[1]?.shown ?? output) as Fields)
    } finally {
      for (const view of views) view.back(view.shown)
    }
  }
}

/** Plugins keep the config to read it later, so they get the host's own object, with its members swapped meanwhile. */
function configHook(hook: Hook, { shapes }: AdapterContext): Hook {
  return async (config, none) => {
    const view = shapes.config({ ...config })
    overwrite(config, view.shown as Fields)
    try {
      return await hook(config, none)
    } finally {
      overwrite(config, view.back({ ...config }) as Fields)
    }
  }
}

function historyHook(hook: Hook, { shapes }: AdapterContext): Hook {
  return async (input, output) => {
    const view = shapes.messages()(output.messages)
    const shown = { ...output, messages: view.shown }
    try {
      return await hook(input, shown)
    } finally {
      // The host reads the array that it made, whatever is assigned in its place.
      const stored = view.back(shown.messages)
      if (Array.isArray(stored) && Array.isArray(output.messages)) refill(output.messages, stored)
    }
  }
}
