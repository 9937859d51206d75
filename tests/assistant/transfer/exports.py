"""Builds exports in the vendors' shapes."""

import io
import json
import zipfile

AT = 1_600_000_000


def node(node_id, parent, role, parts, content_type="text", **extra):
    message = {"id": node_id, "author": {"role": role}, "create_time": AT + 0.5, "recipient": "all", "metadata": {}}
    return {
        node_id: {
            "id": node_id,
            "parent": parent,
            "message": message | {"content": {"content_type": content_type, "parts": parts}} | extra,
        }
    }


def chatgpt_chat(name, texts, **extra):
    mapping, parent = {}, "root"
    for position, text in enumerate(texts):
        mapping |= node(f"{name}-{position}", parent, ("user", "assistant")[position % 2], [text])
        parent = f"{name}-{position}"
    mapping["root"] = {"id": "root", "parent": None, "message": None}
    return {"id": name, "title": name, "create_time": AT, "mapping": mapping, "current_node": parent} | extra


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return buffer.getvalue()


def claude_chat(name, texts):
    messages = [
        {
            "uuid": f"{name}-{n}",
            "sender": ("human", "assistant")[n % 2],
            "text": text,
            "created_at": "2024-01-01T10:00Z",
        }
        for n, text in enumerate(texts)
    ]
    return {"uuid": name, "name": name, "chat_messages": messages}


def open_webui_chat(name, text):
    messages = {"a": {"parentId": None, "role": "user", "content": text, "timestamp": AT}}
    return {"id": name, "title": name, "chat": {"history": {"currentId": "a", "messages": messages}}}


def gemini_activity(title, time, reply=None, **extra):
    answer = {"safeHtmlItem": [{"html": reply}]} if reply else {}
    return {"header": "Gemini Apps", "title": title, "time": time, "products": ["Gemini Apps"]} | answer | extra


def gemini_page(*contents):
    cell = '<div class="content-cell mdl-cell mdl-cell--6-col mdl-typography--body-1">'
    header = '<div class="header-cell mdl-cell"><p class="mdl-typography--title">Gemini Apps<br></p></div>'
    footer = '<div class="content-cell mdl-cell mdl-typography--caption"><b>Products:</b><br>Gemini Apps</div>'
    cards = (
        f'<div class="outer-cell mdl-cell"><div class="mdl-grid">{header}{cell}{each}</div>{footer}</div></div>'
        for each in contents
    )
    return f"<html><head><title>My Activity</title></head><body>{''.join(cards)}</body></html>".encode()


def lm_studio_chat(name, question, answer):
    def block(text, **extra):
        content = [{"type": "text", "text": text}]
        return {"type": "contentBlock", "stepIdentifier": f"{AT + 60}000-0.5", "content": content} | extra

    def asking(text):
        return {"type": "singleStep", "role": "user", "content": [{"type": "text", "text": text}, {"type": "file"}]}

    steps = [{"type": "status"}, block("Let me think.", style={"type": "thinking"}), block(answer)]
    messages = [
        {"currentlySelected": 1, "versions": [asking("An earlier wording"), asking(question)]},
        {"currentlySelected": 0, "versions": [{"type": "multiStep", "role": "assistant", "steps": steps}]},
    ]
    return {"name": name, "createdAt": AT * 1000, "messages": messages}


def jan_messages(thread, texts):
    def message(n, text):
        content = [{"type": "reasoning", "text": {"value": "Hm."}}, {"type": "text", "text": {"value": text}}]
        role = ("user", "assistant")[n % 2]
        return {"id": f"m{n}", "thread_id": thread, "role": role, "content": content, "created_at": AT * 1000}

    return "".join(json.dumps(message(n, text)) + "\n" for n, text in enumerate(texts)).encode()


def unpacked(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return folder
