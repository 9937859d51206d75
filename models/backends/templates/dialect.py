"""How a model marks its thinking and its tool calls, and the known markers of other model families."""

from dataclasses import dataclass

from models.backends.templates.calls import CallFormat

TAG = r"(?:<[^<>\s]+>|\[/?[A-Z_]+\])"  # The usual shapes of a marker.


@dataclass(frozen=True)
class Span:
    opener: str
    closer: str


@dataclass(frozen=True)
class Dialect:
    thinking: Span | None = None  # The closer keeps the spacing that the model expects, as we may insert it.
    calls: CallFormat | None = None
    answer_opener: str = ""  # What some families write before the reply's text.
    turn_end: str = ""
    call_lead: str = ""  # What a turn that calls a tool has before the tool's name.


HERMES_CALLS = CallFormat("<tool_call>", "</tool_call>")
HERMES = Dialect(thinking=Span("<think>", "\n</think>\n"), calls=HERMES_CALLS)

# Models are trained on each other's output, so they write markers that their own template does not know.
# Anything of the form <|word|> is dropped as well, without being listed.
KNOWN_THINKING = (
    Span("<think>", "\n</think>\n"),
    Span("<thinking>", "</thinking>"),
    Span("[THINK]", "[/THINK]"),
    Span("◁think▷", "◁/think▷"),
    Span("<seed:think>", "</seed:think>"),
    Span("<mm:think>", "</mm:think>"),
    Span("<|think|>", "<|end|>"),
    Span("<|channel|>analysis<|message|>", "<|end|>"),
    Span("<|channel>thought", "<channel|>"),
    Span("<|START_THINKING|>", "<|END_THINKING|>"),
    Span("<|inner_prefix|>", "<|inner_suffix|>"),
)
KNOWN_CALLS = (
    HERMES_CALLS,
    CallFormat("<tool_calls>", "</tool_calls>"),
    CallFormat("<TOOLCALL>", "</TOOLCALL>"),
    CallFormat("<function_calls>", "</function_calls>"),
    CallFormat("<function=", "</function>", before_name="<function="),
    CallFormat("<seed:tool_call>", "</seed:tool_call>"),
    CallFormat("<minimax:tool_call>", "</minimax:tool_call>"),
    CallFormat("[TOOL_CALLS]", before_name="[TOOL_CALLS]"),
    CallFormat("<|python_tag|>"),
    CallFormat("<|tool_call|>"),
    CallFormat("<|tool_call>", "<tool_call|>"),
    CallFormat("<|tool_call_start|>", "<|tool_call_end|>"),
    CallFormat("<|tool_calls_section_begin|>", "<|tool_calls_section_end|>"),
    CallFormat("<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>"),
    CallFormat("<|START_ACTION|>", "<|END_ACTION|>"),
    CallFormat("<|start|>assistant to=functions.", "<|call|>", before_name="to="),
    CallFormat("<|channel|>commentary to=", "<|call|>", before_name="to="),
    CallFormat("<|channel|>analysis to=", "<|call|>", before_name="to="),
)
# Tool results that the model made up, and the headers of messages.
KNOWN_HIDDEN = (
    Span("<tool_response>", "</tool_response>"),
    Span("<|tool_response>", "<tool_response|>"),
    Span("[TOOL_RESULTS]", "[/TOOL_RESULTS]"),
    Span("<|channel|>", "<|message|>"),
)
KNOWN_TURN_ENDS = (
    *("<|im_end|>", "<|im_start|>", "<|endoftext|>", "<|end_of_text|>", "<|eot_id|>", "<|start_header_id|>"),
    *("<end_of_turn>", "<start_of_turn>", "<turn|>", "<|turn>", "[INST]", "<|user|>", "<|observation|>"),
    *("<|start|>user", "<|return|>", "<｜User｜>", "<｜end▁of▁sentence｜>", "<|start_of_role|>"),
)
KNOWN_NOISE = (
    *("<|im_start|>assistant", "<|start|>assistant", "<|start_header_id|>assistant", "<|start_of_role|>assistant"),
    *("<start_of_turn>model", "<|turn>model", "<|channel>", "[/INST]"),
    *("[BEGIN FINAL RESPONSE]", "[END FINAL RESPONSE]"),
)
