// Tideover for OpenCode. `tideover install opencode` writes this file, and defines COMMAND in it.
import { relay } from "../relay.js";

const FRAME = "<tideover-memory>";

/** What both generations of the plugin API need. `lookUp(id)` gives a session's details. */
function connect(cwd, lookUp) {
  const parents = new Map();
  const running = new Set();

  async function tell(id, moment, details) {
    if (!parents.has(id)) parents.set(id, (await lookUp(id).catch(() => {}))?.parentID);
    const parent = parents.get(id);
    const who = parent ? { session: parent, agent: id } : { session: id };
    if (parent && moment === "prompt") moment = "subagent";
    const call = relay(COMMAND, { moment, cwd, ...who, ...details });
    running.add(call);
    return call.finally(() => running.delete(call));
  }

  return {
    tell,
    /** Events come from every project that the server has open. */
    stopped: (id) => parents.has(id) && tell(id, "stop"),
    /** An edit to a request is not saved, so the rescue package is asked for each time. */
    async rescue(id, compaction, parts) {
      if (parts.some((part) => part.text?.startsWith(FRAME))) return undefined;
      return (await tell(id, "after-compaction", { compaction })).context;
    },
    async close() {
      await Promise.all(running);
      await Promise.all([...parents].map(([id, parent]) => parent || tell(id, "end")));
    },
  };
}

/** OpenCode 1. */
async function server({ client, directory }) {
  const hook = connect(directory, async (id) => (await client.session.get({ path: { id } })).data);
  // Parts are ordered by id, so ours takes that of the part before it and adds to it.
  const after = ({ id, sessionID, messageID }, text) => {
    return { id: `${id}t`, sessionID, messageID, type: "text", text, synthetic: true };
  };
  return {
    async "chat.message"({ sessionID }, { parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const { context, notice } = await hook.tell(sessionID, "prompt", { prompt });
      if (context && parts.length) parts.push(after(parts.at(-1), context));
      if (notice) client.tui.showToast({ body: { message: notice, variant: "warning" } }).catch(() => {});
    },
    async "tool.execute.after"({ sessionID, tool, args }, result) {
      if (typeof result?.output !== "string") return;
      const { context } = await hook.tell(sessionID, "tool", { tool, input: args });
      if (context) result.output += `\n\n${context}`;
    },
    async "experimental.session.compacting"({ sessionID }, summariser) {
      const { context } = await hook.tell(sessionID, "before-compaction");
      if (context) summariser.context.push(context);
    },
    async "experimental.chat.messages.transform"(_, { messages }) {
      const at = messages.findLastIndex(({ info }) => info.summary === true && !info.error);
      const next = at >= 0 && messages.slice(at).find(({ info }) => info.role === "user");
      if (!next?.parts.length) return;
      const { id, sessionID } = messages[at].info;
      const context = await hook.rescue(sessionID, id, next.parts.slice(0, 1));
      if (context) next.parts.unshift(after(next.parts[0], context));
    },
    async event({ event }) {
      if (event.type === "session.idle") await hook.stopped(event.properties.sessionID);
    },
    dispose: hook.close,
  };
}

/** OpenCode 2. OpenCode 1 calls this too, without a location. */
async function setup(ctx) {
  if (!ctx.location) return undefined;
  const hook = connect(ctx.location.directory, async (sessionID) => ctx.session.get({ sessionID }));

  await ctx.session.hook("prompt", async ({ sessionID, prompt }) => {
    const { context } = await hook.tell(sessionID, "prompt", { prompt: prompt.text });
    if (context) await ctx.session.synthetic({ sessionID, text: context, resume: false }).catch(() => {});
  });
  await ctx.tool.hook("execute.after", async (call) => {
    if (!Array.isArray(call.result?.content)) return;
    const { context } = await hook.tell(call.sessionID, "tool", { tool: call.tool, input: call.input });
    if (!context) return;
    call.result = { ...call.result, content: [...call.result.content, { type: "text", text: context }] };
  });
  await ctx.session.hook("compaction", async ({ sessionID, system }) => {
    const { context } = await hook.tell(sessionID, "before-compaction");
    if (context) system.push({ type: "text", text: context });
  });
  await ctx.session.hook("context", async ({ sessionID, messages: [first] }) => {
    if (!first?.content[0]?.text?.startsWith("<conversation-checkpoint>")) return;
    const context = await hook.rescue(sessionID, first.id, first.content);
    if (context) first.content.push({ type: "text", text: context });
  });

  const leaving = new AbortController();
  (async () => {
    for await (const { type, data } of ctx.event.subscribe({ signal: leaving.signal })) {
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) hook.stopped(data.sessionID);
    }
  })().catch(() => {});
  return () => (leaving.abort(), hook.close());
}

export default { id: "tideover", server, setup };
