"""What a reader sees of a text that is HTML."""

import html
import re

_BLOCKS = "blockquote|br|div|h[1-6]|hr|li|ol|p|pre|table|td|th|tr|ul"
_INLINE = "a|b|body|code|em|font|html|i|span|strong|sub|sup|u"
# An opening tag alone shows nothing: code has List<B>, and prose has "the <div> element".
_HTML = re.compile(rf"</(?:{_BLOCKS}|{_INLINE})\s*>|<(?:br|hr)\s*/?>|<(?:img|p|div) [^<>]*=[^<>]*>", re.I)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_UNSEEN = ["head", "script", "style", "template"]
_QUOTED_REPLIES = "blockquote[type=cite], .gmail_quote, .gmail_signature, .yahoo_quoted"


def visible_text(text: str) -> str:
    if "<" in text and _HTML.search(text):
        return _text_of(text) or text
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _text_of(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup.encode(errors="replace"))
    page.strip_tags(_UNSEEN)
    for node in page.css(_BLOCKS.replace("h[1-6]", "h1|h2|h3|h4|h5|h6").replace("|", ",")):
        node.insert_before("\n")
        node.insert_after("\n")
    whole = page.text().strip()
    # Inner ones first: a node must not be touched once its parent is gone.
    for node in reversed(page.css(_QUOTED_REPLIES)):
        node.remove()
    return page.text().strip() or whole
