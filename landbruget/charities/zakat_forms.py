"""The grammatical forms of a zakat claim, as patterns over lower-case words that each have a space after them."""

import re

from landbruget.charities.rubric import PLACES

BODY = (
    r"charity|organi[sz]ation|foundation|nonprofit|masjid|mosque|cent(?:er|re)|school|clinic|pantry|kitchen|shelter"
    r"|team|staff|volunteer|caseworker|committee|office|drive|effort|relief"
)
WORK = rf"(?:{BODY}|program(?:me)?|project|campaign|appeal|fund|fundraiser|work|cause|initiative|service|sponsorship)s?"
POT = r"(?:fund|program(?:me)?|appeal|campaign|drive|account)s?"
OURS = (
    r"(?:our|this) (?:(?!partner|sister|parent|friend|neighbo|former|old|local|member|affiliate"
    r"|(?:let|help|allow|enable)s )[\w']+ ){0,3}?"
)
WE = rf"(?:we |{OURS}{WORK} )"
HERE = (
    r"(?:here(?! in (?!\w+ (?:minutes|seconds|steps)))"
    r"|below|(?:to|with|through|via|by|at|on|for|towards?|using) (?:(?:any|all|one) of )?"
    rf"(?:us|{OURS}(?:{WORK}|(?:web)?site|page|form|portal|office|link|address|account|desk)))\b"
)
ADVERBS = (
    r"(?:(?:also|now|still|very|do|does|always|all|both|indeed|100%|(?!former|previous|rare|hard|unlike|part)\w+ly) )*"
)
GIFT = r"(?:gift|donation|contribution|payment|fund|dollar|money|monies|pledge|check|cheque)s?"
ALMS = r"(?:sadaqa\w*|lillah|fidya\w*|kaffara\w*|fitra\w*|khums|waqf|qurbani|general|regular|other|charity)"
AMOUNT = (
    r"(?:(?:100%|all|most|many|both|each|(?:every|each) (?:dollar|penny|cent)|one hundred percent|every|any) (?:of )?)?"
)
BEFORE = rf"(?:(?:your|their|donors'|the|both|annual|ramadan|online|and|or|of|as well as|,|{ALMS}|{GIFT}) )*"
ZAKAT = rf"{AMOUNT}{BEFORE}zakat (?:(?:and|or|,|{ALMS}) )*(?:{GIFT} )?"
YOUR_ZAKAT = rf"{AMOUNT}(?:your (?:{ALMS} (?:and|or) )?zakat (?:(?:and|or) {ALMS} )?(?:{GIFT} )?|zakat {GIFT} )"
NO_NOUN_FOLLOWS = (
    r"(?=$|[,(]|(?:and|or|as|at|by|for|from|in|on|to|through|throughout|via|with|within|without|where|so|only|all"
    r"|year|here|now|today|online|below|every|each|any|this|during|among|across|under|according|too|into|that|of"
    r"|straight|separate|overseas|abroad|worldwide|alike|before|until|after|free|up|over|right|out"
    r"|when|because|both|even|again|just|like|whenever|(?!serious)\w+ly) )"
)
"""Zakat must be the thing given, and not the first word of "zakat questions" or "zakat calculator"."""
ABLE = (
    r"(?:(?:can|will(?= \w+ly )|(?:continue|promise|pledge|commit)s? to"
    r"|(?:is|are|will be) (?:\w+ly |now |always )?(?:able|happy|proud|pleased|glad|honou?red"
    r"|delighted|eligible|authori[sz]ed|qualified|approved|certified|ready|grateful|set up|open|here|permitted"
    r"|equipped|privileged|humbled) to|is|are) )?"
)
HANDLES = r"(?:accept|collect|receiv|distribut|disburs|deliver|administer|manag|handl|process|allocat|channel)"
TAKES = rf"(?:{HANDLES}|tak|welcom|gather)(?:e|es|s|ing)? "
USES = (
    r"(?:us|spend|put|send|giv|keep|hold|turn|direct|get|pass"
    r"|ensur|makes? sure|treat|bring|carry|track|hand)(?:e|es|s)? "
)
GIVE = (
    r"(?:calculate and )?(?:giv|donat|pay|send|fulfil+|mak|submit|direct|entrust|contribut|mail|bring|drop off"
    r"|complet|discharg|wir|transfer|pledg)(?:e|ing)? "
)
YOU_CAN = (
    rf"(?:(?:you|donors|supporters) (?:can|may|are welcome to) {ADVERBS}|we (?:invite|welcome) you to |consider "
    r"|(?:click|tap|use) (?:here|below|(?:this|our|the) [\w ]{1,30}?) to )?"
)
HELPS = (
    r"(?:(?:will|can) )?(?:\w+ly )?(?:(?:go|goe|reach|reache|feed|fund|provide|support|help|buy|cover|deliver|bring"
    r"|put|keep|give|send|serve|assist|house|shelter|sponsor|get|save|change|offer|restore|lift)s?"
    r"|stays? (?:in|local|here)|pays? (?:for|rent|the)"
    r"|(?:is|are|be) (?:\w+ly )?(?:distributed|delivered|used|spent|kept|held|disbursed|passed|given out)) (?!you )"
)
AID = (
    r"(?=.*\b(?:we|us|our|here|famil\w+|widow\w*|orphan\w*|refugee\w*|child\w*|patients?|students?|mothers?"
    rf"|neighbou?rs?|in need|food|meals?|groceries|water|medic\w+|rent|shelter|a life|lives|{'|'.join(PLACES)}) )"
)
"""Looks ahead for the charity, or for help that somebody gets. Without either, the words may be general teaching."""
YOUR_GIFT = (
    rf"{AMOUNT}(?:(?:your|each|this) (?:\w+ )?|an? (?=\w+ {HERE})"
    r"|(?:(?:both|and|one time|recurring|monthly|online|cash) )+)?"
    rf"(?:{GIFT}|support) "
    rf"(?:(?:made|given|you (?:make|give)|of any size|today) )*"
    rf"(?:{HERE} |we receive |to the (?:\w+ ){{1,2}}(?:appeal|campaign) )?"
)
QUALIFIES = (
    rf"(?:(?:is|are|remains?|(?:is|are) \w+ to be|(?:has|have) been) {ADVERBS}(?:(?:\w+ ){{1,2}}and )?"
    rf"(?:an? |considered |certified |verified )?(?:as )?{ADVERBS}"
    r"(?:zakat (?:eligible|compliant|approved|certified|verified|applicable|qualified|friendly)"
    r"|(?:eligible|valid|open|approved) (?:for|as|to) zakat"
    r"|(?:eligible|qualified|valid) (?:zakat recipient|recipient of zakat))"
    r"|(?:can |will |may (?=be))?(?:counts?|qualif(?:y|ies)|be (?:given|counted|made|designated|paid|treated))"
    rf" (?:as|for|towards?) (?:your )?zakat|(?:can |will )?(?:fulfil+s?|satisf(?:y|ies)) your zakat) (?:{GIFT} )?"
)

PLAIN = [
    re.compile(form)
    for form in (
        # We accept zakat.
        rf"{WE}{ADVERBS}{ABLE}{ADVERBS}(?:\w+ (?:, \w+ )*(?:, )?and )?{TAKES}"
        rf"(?:(?:\w+ ){{1,5}}(?:, )?including |{GIFT} (?:\w+ ){{0,3}}as )?{ZAKAT}{NO_NOUN_FOLLOWS}",
        rf"{WE}(?:has|have) {ADVERBS}(?:accepted|collected|distributed|been {HANDLES}ing) (?:and \w+ )?{ZAKAT}"
        r"(?:\w+ ){0,4}(?:since|for (?:\w+ ){1,3}years) ",
        # We spend your zakat on food.
        rf"{WE}{ADVERBS}(?:will |(?:promise|pledge|work)s? to )?"
        rf"(?:{USES}|{TAKES})(?:that )?{YOUR_ZAKAT}(?:{NO_NOUN_FOLLOWS}|{HELPS})",
        # Your gift to us counts as zakat.
        rf"(?:{AMOUNT}{WE}|{YOUR_GIFT}){ADVERBS}{QUALIFIES}(?!when |only |where |in some ){NO_NOUN_FOLLOWS}",
        rf"(?:{WE}(?:is|are) (?:\w+ to be )?|(?:as|being) (?=.*, {WE}))(?:an?|the|\w+'s) {ADVERBS}"
        rf"(?:(?!non )[\w()]+ (?:, |and )?){{0,3}}"
        r"zakat (?:eligible|compliant|certified|approved|collecting|accepting) ",
        # Zakat is welcome here.
        rf"{ZAKAT}(?:(?:is|are) )?{ADVERBS}(?:much )?(?:welcomed?|accepted|appreciated|(?<=ly )received) "
        rf"(?:$|(?:, )?(?:and|too|as (?:is|are|well)) |{HERE}|online|all year|year round|throughout"
        r"|(?:by|via) (?:card|che|credit|bank|mail))",
        rf"{ZAKAT}(?:can|may) {ADVERBS}be (?:given|paid|sent|donated|made|mailed|dropped off|directed) "
        rf"{ADVERBS}(?:online )?{HERE}",
        # Give your zakat here.
        rf"(?:{YOU_CAN}|(?:(?!no (?!fee)|(?:not|never|\w+n't|cannot|was|were) )\S+ )*?"
        r"(?:when you|by|thank(?:s| you) for|easy to|ways? to) )"
        rf"{GIVE}{ZAKAT}(?:(?:online|now|today|payable|this \w+|\w+ly|and) )*{HERE}(?! (?:ha[sd]|have|was|were) )",
        rf"(?:click|tap|use) (?:here|below|(?:this|our|the) [\w ]{{1,30}}?) to {GIVE}{ZAKAT}{NO_NOUN_FOLLOWS}",
        rf"(?:{YOU_CAN}|thank you for |(?:donors|supporters) )"
        r"(?:(?:en)?trust(?:ing)? (?:us|this charity) (?:with|to \w+)|(?:consider|choose) (?:us|this charity) for"
        rf"|send us|give us|let us (?:deliver|distribute|handle|take)) {ZAKAT}{NO_NOUN_FOLLOWS}",
        rf"{YOU_CAN}(?:(?:give|donate|contribute|make a {GIFT}) (?:\w+ )?to|support) our zakat {POT} ",
        # Mark your gift as zakat.
        rf"{YOU_CAN}(?:mark|designate|earmark|label|flag|give|make) (?:your|a|this|the) {GIFT} (?:as|for) zakat "
        rf"{NO_NOUN_FOLLOWS}",
        rf"{YOU_CAN}(?:select|choose|tick|check|write|note|pick) (?:the )?zakat (?:option |box |fund )?"
        r"(?:on|in|from|at|when|as) (?:\w+ ){0,3}?(?:form|memo|checkout|donat\w+|giv\w+|designation|drop ?down)\b",
        # The zakat that we receive goes to widows.
        rf"{ZAKAT}(?:(?:that |which )?we (?:receive|collect)|(?:you )?(?:given?|donated?|paid|sent|made|entrust(?:ed)?"
        rf"|received|collected) {HERE}) (?:\w+ ){{0,3}}?{HELPS}",
        rf"{ZAKAT}(?:(?:is|are) {ADVERBS}(?:kept|held|tracked|deposited|placed)|go(?:es)?) "
        r"(?:\w+ ){0,3}(?:separate|restricted|dedicated)",
        # Our zakat fund is open.
        rf"{AMOUNT}our zakat {POT} {ADVERBS}(?:{HELPS}|is (?:now )?(?:open|live) |accepts |needs )",
        rf"{WE}{ADVERBS}(?:ha(?:ve|s)|runs?|operates?|maintains?|keeps?|follows?) an? (?:[\w%]+ ){{0,2}}zakat "
        rf"(?:fund|account|program(?:me)?|policy) {NO_NOUN_FOLLOWS}",
        r"(?:(?:100% )?zakat eligible(?: charity| organi[sz]ation)?|(?:now )?accepting zakat(?: donations)?) $",
    )
]
"""Each ties zakat to the charity itself."""
LOOSE = [
    re.compile(form)
    for form in (
        # Give zakat today.
        rf"{YOU_CAN}{GIVE}{ZAKAT}{ADVERBS}(?:(?:now|today|online|with confidence|in (?:seconds|minutes)"
        rf"|by (?:card|credit|che\w+|bank|phone|mail)|using the form|where it is needed(?: most)?) )+"
        rf"(?:$|(?:or|in|with|below|by) |{AID})",
        rf"{YOU_CAN}{GIVE}{ZAKAT}(?:to|and) (?:help|feed|support|provide|bring|send|fund|save|change) {AID}",
        rf"(?:{GIVE}|let |put |use |turn ){YOUR_ZAKAT}{AID}.*\b(?:today|(?:donate|give) now) $",
        rf"{YOU_CAN}(?:donate {ZAKAT}(?:$|(?:to|for|and|in) {AID})|make (?:a|your) zakat {GIFT} {NO_NOUN_FOLLOWS})",
        rf"{ZAKAT}(?:can|may) be (?:given|paid|sent|donated|made) {ADVERBS}online ",
        # Your zakat feeds orphans.
        rf"(?:{YOUR_ZAKAT}|all zakat ){HELPS}{AID}",
        rf"(?:100%|every (?:dollar|penny|cent)|one hundred percent) of {ZAKAT}{HELPS}",
        rf"{ZAKAT}(?:received|you (?:give|donate)(?: us)?) {HELPS}",
        rf"{YOUR_ZAKAT}(?:\w+ ){{0,2}}?(?:lets?|allows?|enables?|helps?|means|empowers?|keeps?|makes?) (?:us|we|our) ",
        rf"(?:{YOU_CAN}(?:use |put |let |{GIVE}))?{YOUR_ZAKAT}"
        rf"(?:{NO_NOUN_FOLLOWS}|{HELPS}|(?:is|are|count|go|will|can) )(?:(?!and |sadaqa|about )\w+ ){{0,6}}?{HERE}",
        # With your zakat, we feed families.
        rf"(?:with|through|thanks to|because of|using) {YOUR_ZAKAT}(?:, )?(?:{WE}|you {AID})(?:can |will )?\w+ ",
        rf"{YOU_CAN}(?:help|support|feed|sponsor|fund|provide|send|give|bring|change|save|keep) "
        rf"(?:[\w']+ ){{1,6}}(?:with|through|using) {YOUR_ZAKAT}{NO_NOUN_FOLLOWS}",
        rf"our (?:\w+ ){{1,3}}(?:is|are) {ADVERBS}(?:funded|supported|sustained|made possible|paid for) "
        rf"(?:by|with|through) {YOUR_ZAKAT}{NO_NOUN_FOLLOWS}",
        rf"{WE}(?:(?:is|are) {ADVERBS}(?:grateful|thankful) for|appreciates?|rel(?:y|ies) on"
        rf"|depends? on|needs?|counts? on|runs? on|(?:is|are) {ADVERBS}(?:funded|powered) by"
        rf"|(?:never|do not|don't|\w+ no) (?:\w+ ){{1,4}}(?:from|on)) {YOUR_ZAKAT}{NO_NOUN_FOLLOWS}",
        # We take care in distributing your zakat.
        rf"{WE}(?:\w+ ){{1,6}}(?:(?:when|in|while|to) {HANDLES}ing {YOUR_ZAKAT}"
        rf"|(?:your|donors') (?:agent|wakil|trustee) (?:\w+ ){{1,3}}{ZAKAT}){NO_NOUN_FOLLOWS}",
        rf"{WE}{ADVERBS}(?:uses?|spends?) {ZAKAT}"
        r"(?:to (?:pay|feed|buy|help|fund|support|provide|cover)|on|for) ",
        rf".*\bzakat (?:{GIFT} )?(?:that )?"
        r"(?:we (?:receive|collect)|our donors (?:give|send|entrust)|you (?:give|send) us) ",
    )
]
"""A sermon or a guide could use these too, so they count only where nothing in the sentence points that way."""
ANCHORED = [
    re.compile(form)
    for form in (
        # It takes a minute to pay your zakat on our website.
        rf"(?:^|[,;] |, and )(?:please )?(?:{YOU_CAN}|anyone (?:can|may) |it (?:only )?takes (?:\w+ ){{1,3}}to )"
        rf"(?:{GIVE}|set up (?:\w+ ){{1,2}}|put |use ){ZAKAT}{NO_NOUN_FOLLOWS}"
        rf"(?:(?!sadaqa|about |and )\w+ ){{0,3}}?{HERE}",
        rf"\bzakat (?:{GIFT} )?(?:(?:given|paid|sent|donated|made|entrusted|received|collected) {ADVERBS}{HERE}"
        rf"|(?:, )?{ADVERBS}(?:delivered|distributed|handled|managed) (?:\w+ ){{0,2}}?by (?:us|our) )",
        rf"^(?:your |all )?zakat {GIFT} {HERE}",
        rf"^(?:your |all )?zakat (?:eligible )?{GIFT} {HELPS}(?:us|our) ",
        rf"^{YOU_CAN}{GIVE}{ZAKAT}by (?:supporting|sponsoring|(?:giving|donating) to) (?:us|{OURS}\w+) ",
        rf"\bby (?:giving|sending) us {YOUR_ZAKAT}{NO_NOUN_FOLLOWS}",
        rf"\bto {GIVE}{ZAKAT}(?:\w+ ){{0,3}}, (?:please )?"
        r"(?:(?:call|visit|contact|email|use) (?:us|our)|click|select) ",
        # Donors trust us to distribute their zakat.
        rf"\b(?:(?:trust|approv|authori[sz]|certif|allow|ask|choos|appoint)\w* us to|let us|{WE}(?:is|are) \w+ed by "
        rf"(?:\w+ ){{1,4}}to|{WE}(?:\w+ |\S+\) ){{1,7}}and) {ADVERBS}"
        rf"(?:{TAKES}|carry |put |turn ){ZAKAT}{NO_NOUN_FOLLOWS}",
        rf"\b{OURS}(?:form|(?:web)?site|page|portal|checkout) (?:lets you|allows you to|makes it \w+ to) {GIVE}{ZAKAT}",
        # We hold zakat in its own account.
        rf"(?:^|[,;] |, and ){WE}{ADVERBS}(?:will |never )?"
        rf"(?:{TAKES}|(?:spend|hold|keep|pass|use|put|turn|hand|separate)s? (?:out |on )?)"
        rf"{ZAKAT}(?!as |to (?:show|teach|explain|illustrate)){NO_NOUN_FOLLOWS}",
        rf"\b(?:not an? (?:\w+ ){{1,2}}|none )of {YOUR_ZAKAT}(?:is|goes|will) ",
        rf"\b{OURS}zakat policy (?:ensures|guarantees|means|requires) ",
        rf"\bso (?:that )?we can {ADVERBS}(?:{TAKES}|track )your zakat ",
        rf"{WE}(?:is|are) {ADVERBS}(?:funded|supported) {ADVERBS}(?:by|with) {ZAKAT}from (?:our )?(?:donors|you)",
        # Mark your check "zakat".
        rf"\b(?:indicate|specify|tell us|let us know) whether (?:your|this|the) {GIFT} is (?:{ALMS} or )?zakat ",
        rf"\b(?:mark|label|flag|designate|earmark) (?:your|the|a) {GIFT} (?:as |for )?zakat {NO_NOUN_FOLLOWS}",
        rf"\b(?:help|join|support) (?:us|our) (?:\w+ ){{0,7}}(?:with|through|by (?:giving|donating|paying)) {ZAKAT}"
        rf"{NO_NOUN_FOLLOWS}",
    )
]
"""These name the charity, and may stand anywhere in a sentence that names no other taker of zakat."""
BUTTON = re.compile(rf"{GIVE}(?:my )?{ZAKAT}$")
OPTION = re.compile(
    rf"(?:my |(?:this|my) (?:{GIFT} )?is (?:my )?"
    rf"|(?:count|mark|treat|designate|give) (?:(?:my|this) (?:{GIFT} )?)?as )?"
    rf"zakat (?:{GIFT} )?(?:\(.*)?$"
)
