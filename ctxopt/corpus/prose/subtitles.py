"""Reads what is said in subtitles: SRT, WebVTT, ASS and SSA."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

import pysubs2

from ctxopt.corpus.prose.decoding import decode
from ctxopt.corpus.prose.paragraphs import as_document, at_blank_lines, one_line
from ctxopt.corpus.prose.refusals import damaged

_LONGEST_PAUSE = 3000  # in a sentence, in milliseconds
_SHORTEST_CUE = 100  # that can be read
_SOUND = re.compile(r"\[[^\[\]]*\]|[\u2669-\u266c]|^\W*[(\uff08][^()\uff08\uff09]*[)\uff09]", re.M)
_TURN = re.compile(r"\s*(?:[-\u2010\u2013\u2014]+(?!\d)|>>+)\s*")
_SPEAKER = re.compile(r"([^\W\d_][\w .'#-]{1,24}):(?:\s+|$)")
_TIMING = re.compile(r"^.*-->.*$", re.MULTILINE)
_CUE_MARKUP = re.compile(r"<rt>[^<]*|<\d[\d:.]*>")  # a word's reading, or its time
_SENTENCE_END = re.compile(r"[.!?\u2026\u3002\uff01\uff1f\u061f\u0964][\"'\u201d\xbb\u300d)]*$")
_ELLIPSES = ("...", "\u2026")


class _Line(NamedTuple):
    text: str
    opens_cue: bool
    opens_turn: bool  # after a pause, or by another speaker


def read(data: bytes, encoding: str) -> list[str]:
    """Return the cues' text, joined where a sentence runs on."""
    text = decode(data, encoding).lstrip()
    if text.startswith("WEBVTT"):
        # pysubs2 would take a cue's name, and a comment, for more of the cue before it.
        timings = ((_TIMING.search(block), block) for block in re.split(r"\n\n+", text))
        cues = "\n\n".join(block[timing.start() :] for timing, block in timings if timing)
        events = pysubs2.SSAFile.from_string(_CUE_MARKUP.sub("", cues), "vtt")
    elif "-->" in at_blank_lines(text[:1000])[0]:
        events = pysubs2.SSAFile.from_string(text, "srt")
    else:
        try:
            events = pysubs2.SSAFile.from_string(text) if text else pysubs2.SSAFile()
        except pysubs2.FormatAutodetectionError as error:
            raise damaged("it has no cues") from error
    return [as_document(_utterances(list(_lines(events))))]


def _lines(events: pysubs2.SSAFile) -> Iterator[_Line]:
    last, end, speaker = "", 0, ""
    # ASS may have two languages at once, each in a style of its own.
    for event in sorted(events, key=lambda event: (event.style, event.start)):
        if event.is_comment or event.is_drawing:
            continue
        opens_cue, opens_turn = True, abs(event.start - end) > _LONGEST_PAUSE
        opens_turn = opens_turn or event.name != speaker
        lines = list(map(one_line, _SOUND.sub("", html.unescape(event.plaintext)).split("\n")))
        # Rolling captions open with the last line of the cue before, and layers repeat a cue.
        is_rolling = event.start == end and (len(lines) > 1 or event.duration < _SHORTEST_CUE)
        for line in lines:
            said = _without_speaker(line)
            is_repeat = opens_cue and said == last and (is_rolling or event.start < end)
            if any(map(str.isalnum, said)) and not is_repeat:
                yield _Line(said, opens_cue, opens_turn or said != line)
                last, opens_cue, opens_turn = said, False, False
        end, speaker = event.end, event.name


def _without_speaker(line: str) -> str:
    if turn := _TURN.match(line):
        line = line[turn.end() :]
    speaker = _SPEAKER.match(line)
    return line[speaker.end() :] if speaker and speaker[1].isupper() else line


def _utterances(lines: list[_Line]) -> Iterator[str]:
    # Where sentences have no full stops, the end of a cue is the only sign of theirs.
    is_punctuated = sum(bool(_SENTENCE_END.search(line.text)) for line in lines) > len(lines) / 8
    parts: list[str] = []
    for text, opens_cue, opens_turn in lines:
        if parts and parts[-1].endswith(_ELLIPSES) and text.lstrip(".\u2026 ")[:1].islower():
            parts[-1], text = parts[-1].rstrip(".\u2026"), text.lstrip(".\u2026")
        has_ended = bool(parts) and (not is_punctuated or bool(_SENTENCE_END.search(parts[-1])))
        if opens_turn or (opens_cue and has_ended):
            yield "\n".join(parts)
            parts = []
        parts.append(text)
    yield "\n".join(parts)
