"""Words of which a sentence can be made without saying what a message is about."""

_WORDS = """
    a about advance afternoon again all am an and annoying any anybody anyone appreciate appreciated are as
    asap at be can check could customer dear do evening everyone fix folks for from frustrating good guys
    happening happens has have hello help here hey hi i idea ideas immediately in into investigate is issue
    it just know let look lot many me morning much my name need news now of on our please possible problem
    quickly really regards reported resolve right same see so someone soon still support take team thank
    thanks that the there this to today too update urgent urgently us very we well what will with would you
    your
"""
SMALL_TALK = frozenset(_WORDS.split())
