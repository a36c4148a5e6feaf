// Plugins that give the model something new to do.
import assert from "node:assert/strict"
import { mustHold, mustLack, type Published, pick } from "./support.ts"

export const pty: Published = {
  spec: "opencode-pty@0.1.3",
  prepare: (host) => host.configure({ permission: { bash: { "*": "allow", "mkdir *": "deny" } } }),
  conversations: {
    terminal: {
      effect:
        "a process takes input in a later turn and wakes the session as it exits; `permission.bash` denies another",
      async talk({ session, box }) {
        box.write({ "greet.sh": 'read name; echo "Hello, $name"; sleep 0.3' })
        const spawn = (command, args) => ({
          tool: "pty_spawn",
          args: { command, args, description: "A process", notifyOnExit: true },
        })
        const first = await session.say("Open a terminal", [spawn("sh", ["greet.sh"]), spawn("mkdir", ["denied"])])
        mustHold("the allowed spawn", first.answerTo("greet.sh"), "<pty_spawned>")
        mustHold("the denied spawn", first.answerTo("mkdir"), "explicitly denied")
        const id = pick(first, /pty_[0-9a-f]{6,}/)
        await session.say("Type a name", [{ tool: "pty_write", args: { id, data: "Ada\n" } }])
        await session.sees("<pty_exited>")
        const { answerTo } = await session.say("Show the screen", [{ tool: "pty_read", args: { id } }])
        mustHold("the screen", answerTo("pty_read"), "Hello, Ada")
      },
    },
  },
}

export const skills: Published = {
  spec: "opencode-skills@0.1.7",
  prepare: ({ box }) =>
    box.write({
      ".opencode/skills/demo/SKILL.md":
        "---\nname: demo\ndescription: A skill that shows the loader\n---\nSKILL-BODY\n",
    }),
  conversations: {
    skill: {
      effect: "`skills_demo` puts the skill's body before the model in the same turn, and it stays for the next",
      async talk({ session }) {
        const { requests, answerTo } = await session.say("Use the demo skill", [{ tool: "skills_demo" }])
        mustHold("the tool's answer", answerTo("skills_demo"), "Launching skill: demo")
        const holdsOnce = ({ text }) => text.split("SKILL-BODY").length === 2
        assert(holdsOnce(requests[1]), "the next request does not hold the skill's body once")
        assert(holdsOnce(await session.say("Use it again")), "the next turn does not hold the skill's body once")
      },
    },
  },
}

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

export const imageProxy: Published = {
  spec: "@sami7786/opencode-image-proxy@1.0.6",
  prepare(host) {
    const { models } = host.box.model.config().provider.mock
    const vision = { ...models.m, attachment: true, modalities: { input: ["text", "image"], output: ["text"] } }
    host.configure({ provider: { mock: { models: { vision } } } })
    host.box.write({
      "~/.config/opencode/opencode-image-proxy.json": {
        imageIncapableModels: ["mock/m"],
        imageReaderModel: { providerID: "mock", modelID: "vision" },
      },
    })
  },
  conversations: {
    image: {
      effect: "a second model describes a pasted image in a session of its own, and the first gets the description",
      async talk({ session, box }) {
        box.model.script("What do you see in this image", ["One green dot."])
        const { text, body } = await session.say("Explain my screenshot", [], `data:image/png;base64,${PIXEL}`)
        mustHold("the prompt", text, "[User pasted image: pasted.png]\nOne green dot.")
        mustLack("the prompt", JSON.stringify(body), "data:image")
        const reader = await session.sees("What do you see in this image")
        assert.equal(reader.body.model, "vision")
        mustHold("the reader's request", JSON.stringify(reader.body.messages), "data:image/png")
        mustHold("the reader's instructions", reader.system + reader.text, "The user has pasted an image")
      },
    },
  },
}
