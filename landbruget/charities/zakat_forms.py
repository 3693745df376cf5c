"""The grammatical forms of a zakat claim, as patterns over lower-case words that each have a space after them."""

import re

BODY = r"charity|organi[sz]ation|foundation|nonprofit|masjid|mosque|cent(?:er|re)|school|clinic|pantry|team|staff"
WORK = rf"(?:{BODY}|program(?:me)?|project|campaign|appeal|fund|fundraiser|work|cause|initiative|service|sponsorship)s?"
OURS = r"(?:our|this) (?:(?!partner|sister|parent|friend|neighbo|former|old|local|member|affiliate)[\w']+ ){0,3}?"
WE = rf"(?:we |{OURS}{WORK} )"
HERE = (
    r"(?:here(?! in )|below|(?:to|with|through|via|by|at|on|for|towards?|using) (?:(?:any|all|one) of )?"
    rf"(?:us|{OURS}(?:{WORK}|(?:web)?site|page|form|portal|office|link|address|account|desk)))\b"
)
ADVERBS = r"(?:(?:also|now|still|do|does|always|all|both|indeed|100%|(?!former|previous|rare|hard|unlike|part)\w+ly) )*"
GIFT = r"(?:gift|donation|contribution|payment|fund|dollar|money|monies|pledge|check|cheque)s?"
ALMS = r"(?:sadaqa\w*|lillah|fidya\w*|kaffara\w*|fitra\w*|khums|waqf|qurbani|general|regular|other|charity)"
AMOUNT = r"(?:(?:100%|all|every (?:dollar|penny|cent)|each dollar|one hundred percent|every|any) (?:of )?)?"
BEFORE = rf"(?:(?:your|their|donors'|the|both|annual|ramadan|online|and|or|of|as well as|,|{ALMS}|{GIFT}) )*"
ZAKAT = rf"{AMOUNT}{BEFORE}zakat (?:(?:and|or|,|{ALMS}) )*(?:{GIFT} )?"
YOUR_ZAKAT = rf"{AMOUNT}(?:your (?:{ALMS} (?:and|or) )?zakat (?:(?:and|or) {ALMS} )?(?:{GIFT} )?|zakat {GIFT} )"
NO_NOUN_FOLLOWS = (
    r"(?=$|[,(]|(?:and|or|as|at|by|for|from|in|on|to|through|throughout|via|with|within|without|where|so|only|all"
    r"|year|here|now|today|online|below|every|each|any|this|during|among|across|under|according|too|into|that|of"
    r"|straight|separate|overseas|abroad|worldwide|alike|before|just|like|whenever|(?!serious)\w+ly) )"
)
"""Zakat must be the thing given, and not the first word of "zakat questions" or "zakat calculator"."""
ABLE = (
    r"(?:(?:can|continues? to|(?:is|are|will be) (?:\w+ly |now |always )?(?:able|happy|proud|pleased|glad|honou?red"
    r"|delighted|eligible|authori[sz]ed|qualified|approved|certified|ready|grateful|set up|open|here|permitted"
    r"|equipped|privileged|humbled) to|is|are) )?"
)
HANDLES = r"(?:accept|collect|receiv|distribut|disburs|deliver|administer|manag|handl|process|allocat|channel)"
TAKES = rf"(?:{HANDLES}|tak|welcom|gather)(?:e|es|s|ing)? "
USES = (
    r"(?:us|spend|put|send|giv|keep|hold|turn|direct|get|pass|ensur|make sure|treat|bring|carry|track|hand)(?:e|es|s)? "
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
    r"|put|keep|give|send|serve|assist|house|shelter|sponsor)s?|stays? (?:in|local|here)|pays? (?:for|rent|the)"
    r"|(?:is|are|be) (?:\w+ly )?(?:distributed|delivered|used|spent|kept|held|disbursed|passed|given out)) "
)
YOUR_GIFT = (
    rf"{AMOUNT}(?:(?:your|each|this) (?:\w+ )?)?(?:{GIFT}|support) "
    rf"(?:(?:made|given|you (?:make|give)|of any size|today) )*(?:{HERE} |we receive )?"
)
QUALIFIES = (
    rf"(?:(?:is|are|remains?|(?:is|are) \w+ to be|(?:has|have) been) {ADVERBS}(?:(?:\w+ ){{1,2}}and )?"
    rf"(?:an? |considered |certified |verified )?(?:as )?{ADVERBS}"
    r"(?:zakat (?:eligible|compliant|approved|certified|verified)|(?:eligible|valid|open|approved) (?:for|as|to) zakat"
    r"|(?:eligible|qualified|valid) (?:zakat recipient|recipient of zakat))"
    r"|(?:can |will |may (?=be))?(?:counts?|qualif(?:y|ies)|be (?:given|counted|made|designated|paid|treated))"
    rf" (?:as|for|towards?) (?:your )?zakat|(?:can |will )?(?:fulfil+s?|satisf(?:y|ies)) your zakat) (?:{GIFT} )?"
)

PLAIN = [
    re.compile(form)
    for form in (
        # We accept zakat.
        rf"{WE}{ADVERBS}{ABLE}{ADVERBS}(?:\w+ (?:, \w+ )*(?:, )?and )?{TAKES}"
        rf"(?:(?:\w+ ){{1,5}}(?:, )?including )?{ZAKAT}{NO_NOUN_FOLLOWS}",
        rf"{WE}(?:has|have) {ADVERBS}(?:accepted|collected|distributed|been {HANDLES}ing) (?:and \w+ )?{ZAKAT}"
        r"(?:\w+ ){0,4}(?:since|for (?:\w+ ){1,3}years) ",
        # We spend your zakat on food.
        rf"{WE}{ADVERBS}(?:will )?(?:{USES}|{TAKES})(?:that )?{YOUR_ZAKAT}(?:{NO_NOUN_FOLLOWS}|{HELPS})",
        # Your gift to us counts as zakat.
        rf"(?:{AMOUNT}{WE}|{YOUR_GIFT}){ADVERBS}{QUALIFIES}{NO_NOUN_FOLLOWS}",
        rf"{WE}(?:is|are) an? {ADVERBS}(?:[\w()]+ (?:, |and )?){{0,3}}zakat (?:eligible|compliant|certified) ",
        # Zakat is welcome here.
        rf"{ZAKAT}(?:(?:is|are) )?{ADVERBS}(?:welcomed?|accepted|gratefully received) "
        rf"(?:$|,|and |{HERE}|online|all year|year round|throughout|(?:by|via) (?:card|che|credit|bank|mail))",
        rf"{ZAKAT}(?:can|may) {ADVERBS}be (?:given|paid|sent|donated|made|mailed|dropped off|directed) "
        rf"{ADVERBS}(?:online )?{HERE}",
        # Give your zakat here.
        rf"(?:{YOU_CAN}|(?:(?!no (?!fee)|not |never |\w+n't |cannot )\S+ )*?(?:when you|by|for|easy to|ways? to) )"
        rf"{GIVE}{ZAKAT}(?:(?:online|now|today|payable|this \w+|\w+ly|and) )*{HERE}",
        rf"(?:click|tap|use) (?:here|below|(?:this|our|the) [\w ]{{1,30}}?) to {GIVE}{ZAKAT}{NO_NOUN_FOLLOWS}",
        rf"(?:{YOU_CAN}|thank you for |(?:donors|supporters) )(?:(?:en)?trust(?:ing)? us (?:with|to \w+)"
        rf"|send us|give us|let us (?:deliver|distribute|handle|take)) {ZAKAT}{NO_NOUN_FOLLOWS}",
        rf"{YOU_CAN}(?:(?:give|donate|contribute|make a {GIFT}) (?:\w+ )?to|support) our zakat {WORK} ",
        # Mark your gift as zakat.
        rf"{YOU_CAN}(?:mark|designate|earmark|label|flag|give|make) (?:your|a|this|the) {GIFT} (?:as|for) zakat "
        rf"{NO_NOUN_FOLLOWS}",
        rf"{YOU_CAN}(?:select|choose|tick|check|write|note|pick) (?:the )?zakat (?:option |box |fund )?"
        r"(?:on|in|from|at|when|as) (?:\w+ ){0,3}?(?:form|memo|checkout|donat\w+|giv\w+|designation|drop ?down)\b",
        # The zakat that we receive goes to widows.
        rf"{ZAKAT}(?:(?:that |which )?we (?:receive|collect)|(?:you )?(?:given?|donated?|paid|sent|made|entrust(?:ed)?"
        rf"|received|collected) {HERE}) (?:\w+ ){{0,3}}?{HELPS}",
        rf"{ZAKAT}(?:is|are) {ADVERBS}(?:kept|held|tracked|deposited) (?:\w+ ){{0,3}}(?:separate|restricted|dedicated)",
        # Our zakat fund is open.
        rf"{AMOUNT}our zakat {WORK} {ADVERBS}(?:{HELPS}|is (?:now )?(?:open|live) |accepts |needs )",
        rf"{WE}{ADVERBS}(?:ha(?:ve|s)|runs?|operates?|maintains?|keeps?|follows?) an? (?:[\w%]+ ){{0,2}}zakat "
        r"(?:fund|account|program(?:me)?|policy) ",
        r"(?:(?:100% )?zakat eligible(?: charity| organi[sz]ation)?|(?:now )?accepting zakat(?: donations)?) $",
    )
]
"""Each ties zakat to the charity itself."""
LOOSE = [
    re.compile(form)
    for form in (
        # Give zakat today.
        rf"{YOU_CAN}{GIVE}{ZAKAT}{ADVERBS}(?:now|today|online|with confidence|by (?:card|credit|che\w+|bank|phone|mail)"
        r"|where it is needed|(?:to|and) (?:help|feed|support|provide|bring|send|fund|save|change))\b",
        rf"(?:{GIVE}|let |put |use |turn ){YOUR_ZAKAT}.*\b(?:today|(?:donate|give) now) $",
        rf"{YOU_CAN}(?:donate {ZAKAT}(?:$|(?:to|for|and) )|make (?:a|your) zakat {GIFT} {NO_NOUN_FOLLOWS})",
        rf"{ZAKAT}(?:can|may) be (?:given|paid|sent|donated|made) {ADVERBS}online ",
        # Your zakat feeds orphans.
        rf"(?:{AMOUNT}your|(?:100%|every (?:dollar|penny|cent)) of) zakat (?:(?:and|{ALMS}) )*(?:{GIFT} )?{HELPS}",
        rf"{ZAKAT}(?:received|you (?:give|donate)(?: us)?) {HELPS}",
        rf"{YOUR_ZAKAT}(?:\w+ ){{0,2}}?(?:lets?|allows?|enables?|helps?|means|empowers?|keeps?|makes?) (?:us|we|our) ",
        rf"(?:{YOU_CAN}(?:use |put |let |{GIVE}))?{YOUR_ZAKAT}"
        rf"(?:{NO_NOUN_FOLLOWS}|{HELPS}|(?:is|are|count|go|will|can) )(?:(?!and |sadaqa|about )\w+ ){{0,6}}?{HERE}",
        # With your zakat, we feed families.
        rf"(?:with|through|thanks to|because of|using) {YOUR_ZAKAT}(?:, )?(?:{WE}|you )(?:can |will )?\w+ ",
        rf"{YOU_CAN}(?:help (?:us|an?)|support|feed|sponsor|fund|provide|send) (?:\w+ ){{1,6}}(?:with|through|using) "
        rf"{YOUR_ZAKAT}{NO_NOUN_FOLLOWS}",
        rf"{WE}(?:rel(?:y|ies) on|depends? on|needs?|counts? on|runs? on|(?:is|are) {ADVERBS}(?:funded|powered) by"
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
BUTTON = re.compile(rf"{GIVE}(?:my )?{ZAKAT}$")
OPTION = re.compile(rf"(?:my |(?:this|my) (?:{GIFT} )?is (?:my )?)?zakat (?:{GIFT} )?(?:\(.*)?$")
