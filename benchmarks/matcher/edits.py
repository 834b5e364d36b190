"""Public sentences with small edits, labelled by the rules that make them.

A typo or a greeting leaves a sentence what it was. Another number, sign or name, or a negation, does not.
"""

import re
from functools import cached_property

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract
from wordfreq import top_n_list

from benchmarks.matcher.made_up import Writer, misspelt
from benchmarks.matcher.pools import Pool, collection, graded

SENTENCES = 450
OPENINGS = ("Hi,", "Hello,", "Hey", "Urgent:", "Help!", "Question:", "Sorry,")
ENDINGS = ("thanks", "please", "thank you", "please advise", "right now", "once more", "!!", "🙂", "🙏", "🔥")
EMOJI = "😀😢🚗🍕💔✅❌🌧🐱🎂👏🤔"
DAYS = ("Monday", "Tuesday", "Friday", "Sunday", "March", "July")
_VERB = re.compile(r"\b(is|are|was|were|can|does|do|did|will|should|has|have|would)\b")


class Editor(Writer):
    @cached_property
    def _chinese_words(self):
        return [word for word in top_n_list("zh", 5000)[300:] if len(word) == 2 and not word.isascii()]

    def sentence(self, text, flood=False):
        words = text.split()
        if self.chance(0.4):
            words = words[: self.random.randint(2, 7)]
        text = " ".join(words)
        edit = self.random.choice(
            (self._numbers, self._numbers, self._denials, self._signs, self._other_words)
        )
        return [self.retyped(forms) for forms in edit(text)]

    def messages(self, texts):
        """Different messages with one opening, which says little."""
        common = self.random.choices(self.vocabulary[:400], k=self.random.randint(3, 9))
        opening = " ".join([*common, self.random.choice(OPENINGS + ENDINGS[:5])]).capitalize()
        lengths = (self.random.randint(4, 14) for _ in texts)
        own = (" ".join(text.split()[-length:]) for text, length in zip(texts, lengths, strict=True))
        return [self.retyped([f"{opening}. {text}"]) for text in own]

    def unspaced(self, text):
        """Chinese, with another numeral or another word of two characters."""
        text = text[: self.random.choice((5, 7, 10, None))]
        at = self.random.randrange(max(1, len(text) - 1))
        if self.chance(0.5):
            fillings = [f"{numeral}个" for numeral in self.random.sample("二三四六七九十", 3)]
        else:
            fillings = [text[at : at + 2], *self.random.sample(self._chinese_words, 2)]
        texts = [text[:at] + each + text[at + 2 :] for each in fillings]
        return [self.written((each, each.strip("。"), each.strip("。") + "！")) for each in texts]

    def crowd(self, cells):
        """One row as many people have typed it: with words and cells left out, shortened or misspelt."""
        care = self.random.choice((0.04, 0.1, 0.2))

        def word(whole):
            if not self.chance(care):
                return whole
            return self.random.choice(("", misspelt(whole, self.random), whole[:4] + "." * whole.isalpha()))

        def write():
            kept = [cell if place == 0 or self.chance(0.8) else "" for place, cell in enumerate(cells)]
            return tuple(" ".join(filter(None, map(word, cell.split()))) for cell in kept)

        return dict.fromkeys(write() for _ in range(self.random.choice((1, 2, 3, 5, 10, 20, 60))))

    def retyped(self, forms):
        def write():
            text = self.random.choice(forms)
            is_long = len(text.split()) > 4
            if self.chance(0.35):
                text = misspelt(text, self.random)
            if is_long and self.chance(0.2):
                text = f"{self.random.choice(OPENINGS)} {text}"
            if self.chance(0.3):
                text = f"{text} {self.random.choice(ENDINGS if is_long else ENDINGS[-4:])}"
            if len(text.split()) > 11 and self.chance(0.2):
                text = re.sub(
                    r"\b(that|which|it|the|a)\b", self.random.choice(("this", "", "it")), text, count=1
                )
            return [text]

        return write

    def _inserted(self, text, siblings):
        words = text.split()
        at = self.random.randint(1, len(words))
        return [[" ".join([*words[:at], form, *words[at:]]) for form in forms] for forms in siblings]

    def _numbers(self, text):
        numbers = self.random.sample(range(2, self.random.choice((20, 900))), 3)
        spellings = self.random.choice(
            (
                lambda number: [str(number)],
                lambda number: [f"{number}000", f"{number},000", f"{number} 000"],
                lambda number: [f"{number}.5", f"{number}.50", f"{number},5"],
                lambda number: [f"no. {number}7", f"no. 00{number}7"],
                lambda number: [f"on 2019-{number % 12 + 1:02}-{number % 28 + 1:02}"],
                lambda number: [f"on {DAYS[number % len(DAYS)]}"],
                lambda number: [f"version 2.{number}.1"],
                lambda number: [f"node{number}", f"node-{number}"],
            )
        )
        siblings = {tuple(spellings(number)): None for number in numbers}
        if self.chance(0.15):
            siblings = [[f"from {a} to {b}"] for a, b in (numbers[:2], numbers[1::-1])]
        return self._inserted(text, siblings)

    def _denials(self, text):
        negation = self.random.choice(("not", "not", "never", "do not"))
        denied = _VERB.sub(rf"\1 {negation}", text, count=1)
        return [[text], [denied]] if denied != text else self._inserted(text, [[""], [negation]])

    def _signs(self, text):
        number = self.random.randint(2, 900)
        emoji = self.random.sample(EMOJI, 3)
        siblings = self.random.choice(
            (
                [f"> {number}", f"< {number}"],
                [f"-{number}", f"{number}"],
                [f"${number}", f"€{number}"],
                [f"{self.random.choice('ABO')}{sign}" for sign in "+-"],
                emoji,
                [emoji[0], emoji[0] * 3],
            )
        )
        if siblings is emoji and self.chance(0.4):
            return [[each] for each in emoji]
        return self._inserted(text, [[each] for each in siblings])

    def _other_words(self, text):
        if self.chance(0.5):
            return self._inserted(text, [[self.word().lower()] for _ in range(3)])
        word = self.random.choice((self.word(), self.fake.first_name())).lower()
        alike = extract(word, self.vocabulary[500:], scorer=OSA.distance, score_cutoff=2, limit=4)
        others = [each for each, *_ in alike if not each.startswith(word[:-1]) and not word.startswith(each)]
        return self._inserted(text, [[each] for each in (word, *others[:2])])


def edited_pools():
    editor = Editor(1)
    pools = []
    for pool in (collection("quora"), graded("stsb"), collection("faq-banking"), graded("stsb-zh")):
        texts = {group: text for (text,), group in zip(pool.rows, pool.groups, strict=True)}
        texts = editor.random.sample(sorted(texts.values()), SENTENCES)
        is_chinese = not all(map(str.isascii, (text[0] for text in texts[:3])))
        families = list(map(editor.unspaced if is_chinese else editor.sentence, texts))
        if not is_chinese:
            families += [editor.messages(editor.random.sample(texts, 3)) for _ in range(SENTENCES // 4)]
        pools.append(editor.pool(pool.source, families, weight=0.8, most_left=(1, 2, 3)))
    return pools


def crowded_pools():
    """Few public sets have groups of dozens, whose members are no nearer to one member than to the next."""
    editor = Editor(2)
    pools = []
    for pool in map(collection, ("dblp-acm", "mrpc", "quora")):
        things = list(dict(zip(pool.groups, pool.rows, strict=True)).values())
        rows = [(list(row), group) for group, cells in enumerate(things[:200]) for row in editor.crowd(cells)]
        pools.append(
            Pool(
                pool.source,
                pool.names,
                *map(list, zip(*rows, strict=True)),
                jobs=("dedupe",),
                weight=0.4,
                draws=22,
            )
        )
    return pools


def message_pool():
    """Messages that open with the same short sentence, and then say different things."""
    editor = Editor(3)
    texts = sorted({text for (text,) in collection("quora").rows})

    def clause(least, most):
        words = editor.random.choice(texts).strip("?").split()
        return " ".join(words[: editor.random.randint(least, most)])

    def family():
        opening = f"{clause(4, 9)}\n{editor.random.choice(('', *OPENINGS, *ENDINGS[:3]))}"
        return [editor.retyped([f"{opening}\n{clause(4, 9)}"]) for _ in range(3)]

    return editor.pool(
        "quora", [family() for _ in range(SENTENCES)], weight=0.8, draws=55, most_left=(1, 2, 3)
    )
