"""The three model APIs, as far as it takes to stream one text or one tool call."""

import json
import uuid
from typing import NamedTuple


class Say(NamedTuple):
    text: str
    #: The size of the prompt that the model reports. A large one sets compaction off.
    tokens: int = 100
    #: Gemini only: opaque bytes that make this turn weigh more.
    padding: int = 0


class Call(NamedTuple):
    name: str
    arguments: dict
    #: Responses API only: the tool's namespace, and the input of a free-form tool.
    namespace: str = ""
    source: str = ""
    tokens: int = 100


def anthropic(step, body):
    if isinstance(step, Say):
        opening, reason = {"type": "text", "text": ""}, "end_turn"
        whole, delta = {"text": step.text}, {"type": "text_delta", "text": step.text}
    else:
        opening = {"type": "tool_use", "id": _id("toolu"), "name": step.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        whole, reason = {"input": step.arguments}, "tool_use"
    usage = {"input_tokens": step.tokens, "output_tokens": 5}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "usage": usage}
    message |= {"model": body.get("model"), "content": [], "stop_reason": None}
    if not body.get("stream"):
        return message | {"content": [opening | whole], "stop_reason": reason}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(step, body):
    if isinstance(step, Say):
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "id": _id("msg"), "role": "assistant", "content": content}
    elif step.source:
        item = {"type": "custom_tool_call", "name": step.name, "input": step.source}
    else:
        item = {"type": "function_call", "name": step.name, "arguments": json.dumps(step.arguments)}
    if isinstance(step, Call):
        item |= {"call_id": _id("call"), "namespace": step.namespace or None}
    usage = {"input_tokens": step.tokens, "output_tokens": 5, "total_tokens": step.tokens + 5}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": _id("resp"), "usage": usage}},
    ]


def gemini(step, body):
    if isinstance(step, Call):
        part = {"functionCall": {"name": step.name, "args": step.arguments}}
    else:
        part = {"text": step.text} | (
            {"thoughtSignature": "QUFB" * step.padding} if step.padding else {}
        )
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": step.tokens, "totalTokenCount": step.tokens}
    return {"candidates": [candidate], "usageMetadata": usage}


#: By the end of the request's path. A list is streamed as server-sent events.
DIALECTS = {
    "/messages": anthropic,
    "/responses": responses,
    ":generateContent": gemini,
    ":streamGenerateContent": lambda step, body: [gemini(step, body)],
}


def _id(kind):
    return f"{kind}_{uuid.uuid4().hex}"
