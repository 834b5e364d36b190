"""What a reader sees of a text that is HTML, or was written for a terminal."""

import html
import re
from typing import Any

from .mail import SIGNATURE_MARK, stands_alone

MOST_TAGS = 4000
"""A text with more is only stripped of its tags: a parser's time grows with the square of the nesting."""
MOST_ATTRIBUTES = 200
"""In one tag, for the same reason."""

_BLOCKS = "blockquote|br|div|h1|h2|h3|h4|h5|h6|hr|li|ol|p|pre|table|td|th|tr|ul"
_INLINE = "a|b|body|code|em|font|html|i|span|strong|sub|sup|u"
_UNSEEN = "head|script|style|template"
_OTHERS = (
    "abbr|address|article|aside|base|big|button|caption|center|cite|col|colgroup|dd|del|details|dl|dt"
    "|figcaption|figure|footer|form|header|img|input|ins|kbd|label|link|main|mark|meta|nav|option|picture|q|s"
    "|samp|section|select|small|source|strike|summary|tbody|tfoot|thead|time|title|tt|var|wbr"
)
# An opening tag alone shows nothing: code has List<B>, and prose has "the <div> element".
_HTML = re.compile(rf"</(?:{_BLOCKS}|{_INLINE})\s*>|<(?:br|hr)\s*/?>|<(?:img|p|div) [^<>=]*+=[^<>]*+>", re.I)
# Word's tags have a prefix, as in <o:p>.
_STRAY_BRACKET = re.compile(rf"<(?![!?]|/?(?:{_BLOCKS}|{_INLINE}|{_UNSEEN}|{_OTHERS}|[a-z]:\w+)[\s/>])", re.I)
_TAG = re.compile(r"</?([a-z!][^\s<>/]*+)[^<>]*+>", re.I)
_CROWDED_TAG = re.compile(rf"<[a-z](?:[^\s<>/]*+[\s/]++){{{MOST_ATTRIBUTES}}}", re.I)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b]*+(?:\x07|\x1b\\)|\([0B])")
_QUOTED_REPLIES = "blockquote[type=cite], .gmail_quote, .yahoo_quoted"


def visible_text(text: str, version: int) -> str:
    """`version` is that of the `Preparation`."""
    if version > 1 and "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    if "<" not in text or not _HTML.search(text):
        return _unescaped(text)
    # What is no element of HTML is the writer's, as in List<String>.
    markup = _STRAY_BRACKET.sub("&lt;", text) if version > 1 else text
    if markup.count("<") > MOST_TAGS or _CROWDED_TAG.search(markup):
        return _unescaped(_without_tags(markup)).strip() or text
    return _parsed(markup, version) or text


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _parsed(markup: str, version: int) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup.encode(errors="replace"))
    page.strip_tags(_UNSEEN.split("|"))
    for node in page.css(_BLOCKS.replace("|", ",")):
        node.insert_before("\n")
        node.insert_after("\n")
    if version == 1:
        whole = page.text().strip()
        return _text_without(page, f"{_QUOTED_REPLIES}, .gmail_signature") or whole
    for node in page.css("div.gmail_signature")[:1]:
        node.insert_before(f"{SIGNATURE_MARK}\n")
    whole = page.text().strip()
    reply = _text_without(page, _QUOTED_REPLIES)
    is_forwarded = "forwarded message" in whole.lower()
    return reply if not is_forwarded and stands_alone(reply) else whole


def _text_without(page: Any, selector: str) -> str:
    # Inner ones first: a node must not be touched once its parent is gone.
    for node in reversed(page.css(selector)):
        node.remove()
    return str(page.text().strip())


def _without_tags(markup: str) -> str:
    blocks = _BLOCKS.split("|")
    first, *rest = _TAG.split(markup)
    parts = [first]
    open_code = None
    for name, following in zip(map(str.lower, rest[::2]), rest[1::2], strict=True):
        if name in ("script", "style"):
            open_code = None if open_code == name else name
        if open_code is None:
            parts += [("\n" if name in blocks else ""), following]
    return "".join(parts)
