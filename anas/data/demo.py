"""A synthetic set of question pairs, for trying anas without a download. It backs no accuracy claim.

A question is an intent, asked about a topic, in one of several wordings. Two questions are duplicates when
intent and topic agree. Most non-duplicates share one of the two, so word overlap alone misleads.
"""

from random import Random

# fmt: off
_SKILL_INTENTS = (
    ("How do I learn {}?", "What is the best way to learn {}?", "How can I get started with {}?",
     "Where should a beginner start with {}?", "How can I teach myself {}?"),
    ("How long does it take to learn {}?", "How many months do I need to master {}?",
     "How much time will it take to get good at {}?"),
    ("Is {} hard to learn?", "How difficult is {}?", "Is {} easy for a beginner?"),
    ("What are the best books on {}?", "Which book should I read about {}?",
     "Can you recommend a textbook for {}?"),
    ("Can I make money with {}?", "How do I earn a living from {}?", "What jobs can I get with {}?"),
    ("Why should I learn {}?", "Is {} worth learning?", "What are the benefits of knowing {}?"),
)
_SKILLS = (
    "Python|Python programming", "Java|Java programming", "JavaScript|JS", "Go|Golang", "SQL|databases",
    "machine learning|ML", "math|mathematics", "statistics|stats", "guitar|playing the guitar",
    "piano|playing the piano", "drawing|sketching", "photography|taking photos", "cooking|making meals",
    "Spanish|the Spanish language", "Chinese|Mandarin", "chess|playing chess", "accounting|bookkeeping",
    "woodworking|carpentry", "public speaking|giving talks", "web design|designing websites",
)
_THING_INTENTS = (
    ("Which {} should I buy?", "What is the best {} to buy?", "Can you recommend a good {}?",
     "How do I choose a new {}?"),
    ("How do I fix my {}?", "How can I repair a broken {}?", "My {} stopped working, what should I do?"),
    ("How do I clean my {}?", "What is the best way to wash a {}?", "How can I get the dirt off my {}?"),
    ("Where can I sell my {}?", "How do I find a buyer for my old {}?", "Who will pay for a used {}?"),
    ("How much does a {} cost?", "What is the price of a new {}?", "How much should I pay for a {}?"),
    ("How long does a {} last?", "What is the lifespan of a {}?", "When should I replace my {}?"),
)
_THINGS = (
    "laptop|notebook computer", "phone|smartphone|mobile", "bike|bicycle", "car|vehicle", "TV|television",
    "fridge|refrigerator", "sofa|couch", "camera|digital camera", "watch|wristwatch", "printer|laser printer",
    "stove|cooker", "rug|carpet", "backpack|rucksack", "motorbike|motorcycle", "monitor|computer screen",
)
_PLACE_INTENTS = (
    ("What should I see in {}?", "What are the best places to visit in {}?",
     "Which sights in {} are worth a trip?"),
    ("When should I visit {}?", "What is the best time to go to {}?", "Which season is nicest in {}?"),
    ("Is {} safe?", "How dangerous is {} for tourists?", "Should I worry about crime in {}?"),
    ("How do I get a job in {}?", "What is the best way to find work in {}?", "Who is hiring in {}?"),
    ("How expensive is {}?", "What is the cost of living in {}?", "How much money do I need to live in {}?"),
    ("What should I eat in {}?", "What is the best food in {}?", "Which dishes are typical of {}?"),
)
_PLACES = (
    "New York|NYC", "Los Angeles|LA", "the UK|Britain", "the US|America", "Holland|the Netherlands",
    "Mumbai|Bombay", "Paris|the French capital", "Tokyo|the Japanese capital", "Rio|Rio de Janeiro",
    "the UAE|the Emirates", "Saigon|Ho Chi Minh City", "Canada", "Kenya", "Peru", "Norway",
)
# fmt: on
_DOMAINS = ((_SKILL_INTENTS, _SKILLS), (_THING_INTENTS, _THINGS), (_PLACE_INTENTS, _PLACES))
_OPENINGS = ("", "", "", "", "Quick question: ", "Hi all. ", "I am curious. ", "Honest opinions please. ")
_CLOSINGS = ("", "", "", "", " Thanks!", " Any advice?", " A friend asked me.")

# Whether the second question keeps the first one's (intent, topic), and how often.
_RELATIONS = {(True, True): 0.40, (True, False): 0.25, (False, True): 0.25, (False, False): 0.10}


def demo_rows(count: int = 12_000, seed: int = 0) -> list[tuple[str, str, int]]:
    """Distinct (question, question, label) rows."""
    random = Random(seed)
    rows: dict[frozenset[str], tuple[str, str, int]] = {}
    while len(rows) < count:
        intents, topics = random.choice(_DOMAINS)
        intent, other_intent = random.sample(intents, 2)
        topic, other_topic = random.sample(topics, 2)
        [(same_intent, same_topic)] = random.choices(list(_RELATIONS), list(_RELATIONS.values()))
        left = _question(intent, topic, random)
        right = _question(
            intent if same_intent else other_intent, topic if same_topic else other_topic, random
        )
        if left != right:
            rows[frozenset((left, right))] = (left, right, int(same_intent and same_topic))
    return list(rows.values())


def _question(wordings: tuple[str, ...], topic: str, random: Random) -> str:
    core = random.choice(wordings).format(random.choice(topic.split("|")))
    return random.choice(_OPENINGS) + core + random.choice(_CLOSINGS)
